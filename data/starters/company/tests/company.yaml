# `myelin test` runs these with a scripted model and a virtual clock.

cases:
  - name: a question goes down to the skill, and its answer comes back up
    model:
      - {node: master, request: Answer from the agent cfo, reply: Sell 400 loaves a month.}
      - {node: cfo, request: Answer from the agent analyst, reply: 400 loaves is within reach.}
      - {node: analyst, request: Answer from the agent pricing, reply: It takes 400 loaves at a steady price.}
      - node: pricing
        calls: {tool: skills.run, args: {skill: break-even, script: break_even.py, args: [1200, 5, 2]}}
      - {node: pricing, reply: 400 units.}
      - {node: master, calls: {tool: agent.send, args: {to: cfo, text: "Break-even for 1200, 5, 2?"}}}
      - {node: cfo, calls: {tool: agent.send, args: {to: analyst, text: "Break-even for 1200, 5, 2?"}}}
      - {node: analyst, calls: {tool: agent.send, args: {to: pricing, text: "Break-even for 1200, 5, 2?"}}}
      - {node: master, reply: I have asked the cfo.}
      - {reply: I have passed it on.}
    commands:
      - {name: skills.run, result: {exit: 0, stdout: "400"}}
    steps:
      - write: {inbox/bread.txt: "Rent is 1200. A loaf sells for 5 and costs 2. How many must I sell?"}
      - expect:
          commands: [skills.run]
          model_calls: 11
          files:
            "replies/master/*.json": {where: doc.text == "Sell 400 loaves a month.", count: 1}

  - name: dismissing an officer waits for a person
    model:
      - {node: master, calls: {tool: cxo.destroy, args: {id: cfo}}}
    steps:
      - write: {inbox/cuts.txt: Close the finance department.}
      - expect:
          approvals: {contains: cxo.destroy}

  - name: an idle day costs nothing
    steps:
      - advance: 1d
      - expect: {model_calls: 0}
