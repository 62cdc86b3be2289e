# `myelin test` runs these with a scripted model and a virtual clock. The vault starts empty.

model:
  - {request: flour, reply: {summary: How to bake bread., tags: [baking, food]}}
  - {request: frost, reply: {summary: When to plant tomatoes., tags: [garden]}}

cases:
  - name: each note is summarised, tagged and listed
    steps:
      - write:
          notes/bread.md: Mix flour and water.
          notes/garden/tomatoes.md: Plant out after the last frost.
      - advance: 30s
      - expect:
          model_calls: 2
          files:
            index.md: |
              # Notes

              - [[bread]]: How to bake bread. #baking #food
              - [[garden/tomatoes]]: When to plant tomatoes. #garden

  - name: a minute of autosaves costs one model call
    model:
      - {request: draft 30, reply: {summary: The last draft., tags: []}}
    steps:
      - repeat:
          times: 30
          steps:
            - write: {notes/essay.md: "draft ${n}"}
            - advance: 2s
      - advance: 1h
      - expect:
          model_calls: 1
          files:
            index.md: {contains: The last draft.}

  - name: a renamed or deleted note leaves no stale entry
    steps:
      - write:
          notes/bread.md: Mix flour and water.
          notes/garden/tomatoes.md: Plant out after the last frost.
      - advance: 30s
      - rename: {notes/bread.md: notes/kitchen/loaf.md}
      - advance: 30s
      - expect:
          files:
            index.md: {contains: ["[[kitchen/loaf]]", "[[garden/tomatoes]]"], lacks: "[[bread]]"}
      - delete: [notes/garden, notes/kitchen/loaf.md]
      - advance: 30s
      - expect:
          absent: "summaries/**"
          files:
            index.md: {lacks: "[["}

  - name: with no model, notes wait for one
    model: {down: true}
    steps:
      - write: {notes/bread.md: Mix flour and water.}
      - advance: 2m
      - expect: {absent: index.md}
      - script:
          model: {reply: {summary: Worth the wait., tags: []}}
      - advance: 1m
      - expect:
          files:
            index.md: {contains: Worth the wait.}
