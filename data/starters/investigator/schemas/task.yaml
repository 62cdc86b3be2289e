type: object
required: [task, terms, data, method]
additionalProperties: false
properties:
  task: {type: string}
  terms: {type: array, items: {type: string}}
  data: {type: [object, "null"], required: [path, line, end_line, hash]}
  method: {type: string, description: the name under which a program for this is kept}
  program: {type: [object, "null"], required: [code]}
  force: {type: boolean}
  ran: {type: boolean, description: the sandbox started}
  output: {type: string}
  error: {type: [string, "null"]}
