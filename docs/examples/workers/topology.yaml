nodes:
  - id: count
    type: exec
    watch: "inbox/articles/*.json"
    emit: "counts/*.json"
    config: {command: [python3, word_count.py], persistent: true, idempotent: true}

  - id: compress
    type: exec
    watch: "inbox/files/*"
    emit: "compressed/*.gz"
    concurrency: 4
    config: {command: [node, gzip.mjs], persistent: true, idempotent: true}
