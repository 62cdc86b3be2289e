type: object
required: [cause, lines, missing]
properties:
  # Given a start, a small model goes on to a reason, where it would repeat the question.
  cause: {type: string, pattern: '^The root cause is that [^"\\\n]{1,140}$'}
  lines: {type: array, maxItems: 2, items: {type: string, maxLength: 100}}
  missing: {type: string, maxLength: 60}
