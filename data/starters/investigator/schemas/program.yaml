type: object
required: [code]
properties:
  code: {type: string, maxLength: 300}
