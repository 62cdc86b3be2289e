type: object
required: [question, evidence, finding]
additionalProperties: false
properties:
  question: {type: string}
  evidence: {type: array, items: {type: object, required: [path, line, end_line, hash]}}
  finding: {type: string, description: what the executor's program printed}
  memories: {type: array}
  force: {type: boolean}
