type: object
required: [code]
properties:
  code: {type: string, pattern: '^print\([^"\\\n]{1,200}$'}
