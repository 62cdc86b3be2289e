type: object
required: [id, question, cause, citations, rejected, missing, evidence, basis, method, reused, expires]
properties:
  cause: {type: string}
  citations: {type: array, items: {type: object, required: [path, line, end_line, quote]}}
  rejected: {type: array, items: {type: string}, description: quotations that are not in the evidence}
  missing: {type: array, items: {type: string}}
  method: {enum: [none, written, kept, failed]}
  reused: {type: boolean}
  expires: {type: integer, description: Unix seconds}
