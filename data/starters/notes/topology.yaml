# yaml-language-server: $schema=topology.schema.json
# Summarises and tags each note of a vault, and keeps one page of them: data/kernel/index.md.
# Set NOTES_DIR in .env to your own vault, which is only read. After an edit, run `myelin test`.

models:
  default: {provider: ollama, model: "${MYELIN_MODEL:-qwen3:4b-instruct}", context: 8192}

apps: {}

mounts:
  notes: ${NOTES_DIR:-notes}

nodes:
  # Waits until you have stopped typing. A summary goes when its note does.
  - id: summarise
    type: prompt
    watch: "notes/**/*.md"
    emit: "summaries/**/*.json"
    quiet: 30s
    mirror: true
    config:
      prompt: |
        Summarise this note in one sentence, and give it up to three short tags.

        {{expr "text[:12000]"}}
      schema:
        type: object
        properties:
          summary: {type: string, maxLength: 300}
          tags: {type: array, maxItems: 3, items: {type: string, maxLength: 30}}
        required: [summary, tags]

  # Runs again whenever a summary comes, changes or goes.
  - id: collect
    type: merge
    watch: "summaries/**/*.json"
    emit: index.json
    config:
      merge_strategy: list

  - id: index
    type: template
    watch: index.json
    emit: index.md
    config:
      template: |
        # Notes
        {{range .doc}}
        - [[{{.key}}]]: {{.doc.summary}}{{range .doc.tags}} #{{.}}{{end}}
        {{- end}}
