type: object
required: [id, question, force]
additionalProperties: false
properties:
  id: {type: string, description: the same for the same question}
  question: {type: string, minLength: 1, maxLength: 2000}
  topic: {type: string, description: what a follow-up would be about}
  force: {type: boolean, description: nothing is to be reused}
  unasked: {type: [boolean, "null"], description: "a source has changed, and nobody waits for a reply"}
