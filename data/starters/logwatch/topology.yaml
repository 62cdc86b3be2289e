# yaml-language-server: $schema=topology.schema.json
# Follows logs as they grow and rotate, and reports new kinds of error at most once in ten minutes:
# in data/kernel/reports/, and in `myelin chat`.
# Set LOGS_DIR in .env to your own logs' folder, which is only read. After an edit, run `myelin test`.

models:
  default: {provider: ollama, model: "${MYELIN_MODEL:-qwen3:4b-instruct}", context: 8192}

apps:
  chat: {}

mounts:
  logs: {path: "${LOGS_DIR:-logs}", tail: true}

nodes:
  # Gets only the lines that are new.
  - id: errors
    type: split
    watch: "logs/**/*.log"
    emit: "lines/*.txt"
    config:
      # Docker and rsyslog spell a colour out, as in \u001b[31mERROR, so a word may also start after one.
      items: 'filter(split(text, "\n"), # matches "(?i)(\\b|\\[[0-9;]*m)(error|fatal|panic)\\b")'
      max_parts: 100000

  # Lines are of one kind if they differ only in words with digits: times, ids and addresses.
  - id: new-kinds
    type: dedupe
    watch: "lines/*.txt"
    emit: "new/*.txt"
    config:
      by: 'filter(split(replace(text, "\"", " "), " "), # matches "^[^0-9]+$")'

  - id: batch
    type: gather
    watch: "new/*.txt"
    emit: batch.json
    config:
      every: 10m

  # A report does not wait for a model.
  - id: explain
    type: prompt
    watch: batch.json
    emit: explanation.txt
    config:
      prompt: |
        These errors are new in our logs. Say in two sentences what is likely to be wrong.
        {{range .doc.items}}
        {{.text}}{{end}}
      otherwise: No model has looked at these.

  - id: report
    type: template
    watch: explanation.txt
    emit: "reports/{{.date}}.md"
    config:
      append: true
      template: |+
        ## New kinds of error at {{.now.Format "15:04"}}
        {{range .from.explain.doc.items}}
            {{.text}}{{end}}

        {{.text}}

  - id: tell
    type: call
    watch: "reports/*.md"
    config:
      tool: chat.send
      args: {text: "{{.text}}"}

  # The reports stay. The single lines go after a day.
  - id: tidy
    type: terminal
    watch: ["lines/*.txt", "new/*.txt"]
    config:
      ttl_sec: 86400
