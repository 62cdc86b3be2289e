type: object
required: [terms, analysis]
properties:
  terms: {type: array, minItems: 1, maxItems: 3, items: {type: string, maxLength: 20}}
  analysis: {enum: [count, first, largest]}
