type: object
required: [cause, lines, missing]
properties:
  cause: {type: string, minLength: 20, maxLength: 160}
  lines: {type: array, maxItems: 2, items: {type: string, maxLength: 100}}
  missing: {type: string, maxLength: 60}
