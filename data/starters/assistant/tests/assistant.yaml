# `myelin test` runs these with a scripted model and a virtual clock. No app runs: commands are only recorded.

cases:
  - name: a reminder needs no model
    steps:
      - send: remind me in 5 minutes to stretch
      - send: {type: alarm.reminder, source: alarm, text: stretch}
      - expect:
          commands: [{name: alarm.set, args: {delay: 5 minutes, text: stretch}}]
          replies: [I will remind you in 5 minutes., "Reminder: stretch"]
          model_calls: 0

  - name: a command's result is used in the answer
    model:
      - node: planner
        reply: {reasoning: They asked., goal: Say which alarms are set., priority: 60}
      - node: expander
        request: water the ferns
        reply: {actions: [{command: chat.send, kwargs: {text: "One, for the ferns."}}]}
      - node: expander
        reply: {actions: [{command: alarm.list, kwargs: {}, continue: true}]}
    commands:
      - {name: alarm.list, result: {alarms: [{id: "1", text: water the ferns}]}}
    steps:
      - send: which alarms are set?
      - expect:
          commands: [alarm.list]
          replies: ["One, for the ferns."]
          model_calls: {planner: 2, expander: 2}

  - name: what is told in one conversation is known in another
    model:
      - node: planner
        reply: {reasoning: They spoke., goal: Answer., priority: 50}
      - node: expander
        request: "User: my cat is called Miso"
        reply: {actions: [{command: chat.send, kwargs: {text: A good name.}}]}
      - node: expander
        request: my cat is called Miso
        reply: {actions: [{command: chat.send, kwargs: {text: Miso.}}]}
      - node: muse
        reply: {reasoning: Nothing needs doing., act: false, goal: "", priority: 0}
    steps:
      - send: {text: my cat is called Miso, session: first}
      - advance: 2h
      - send: {text: "what is my cat called?", session: second}
      - expect:
          replies: [A good name., Miso.]
          model_calls: {planner: 2, expander: 2}

  - name: with no model, reflexes go on and the rest waits
    model: {down: true}
    steps:
      - send: {text: "how are you?", session: first}
      - send: {text: ping, session: second}
      - expect:
          replies: [pong]
          absent: "plans/*"

  - name: in a silence it asks the model less and less often
    model:
      - node: muse
        reply: {reasoning: Nothing needs doing., act: false, goal: "", priority: 0}
    steps:
      - advance: 4h
      - expect:
          model_calls: 3
          replies: []

  - name: after three of a kind, the fourth needs no model
    model:
      - node: planner
        reply: {reasoning: They asked., goal: Write it down., priority: 60}
      - node: expander
        request: Ran diary.write
        reply: {actions: [{command: chat.send, kwargs: {text: Noted.}}]}
      - node: expander
        request: "User: jot down apples"
        reply: {actions: [{command: diary.write, kwargs: {text: apples}}]}
      - node: expander
        request: "User: jot down pears"
        reply: {actions: [{command: diary.write, kwargs: {text: pears}}]}
      - node: expander
        request: "User: jot down plums"
        reply: {actions: [{command: diary.write, kwargs: {text: plums}}]}
      - node: muse
        reply: {reasoning: Nothing needs doing., act: false, goal: "", priority: 0}
    steps:
      - send: {text: jot down apples, session: first}
      - send: {text: jot down pears, session: second}
      - send: {text: jot down plums, session: third}
      - advance: 1h
      - send: jot down ripe figs
      - expect:
          commands: [diary.write, diary.write, diary.write, {name: diary.write, args: {text: ripe figs}}]
          replies: [Noted., Noted., Noted., Noted.]
          model_calls: {planner: 6, expander: 6, learner: 0}
