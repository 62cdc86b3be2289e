# `myelin test` runs these with a scripted model and a virtual clock, which starts on 2030-01-07 at 09:00.

model:
  - reply: The database looks overloaded.

cases:
  - name: each kind of error is reported once
    steps:
      - append:
          logs/app.log: |
            09:00:01 INFO started
            09:00:02 ERROR query 4711 timed out
            09:00:03 ERROR query 4718 timed out
            09:00:04 FATAL out of memory
      - advance: 10m
      - append:
          logs/app.log: "09:10:07 ERROR query 5000 timed out\n"
      - advance: 1d
      - expect:
          model_calls: 1
          replies: [{contains: out of memory}]
          files:
            reports/2030-01-07.md: |+
              ## New kinds of error at 09:10

                  09:00:02 ERROR query 4711 timed out
                  09:00:04 FATAL out of memory

              The database looks overloaded.

  - name: reports are ten minutes apart at least
    steps:
      - append: {logs/app.log: "ERROR disk full\n"}
      - advance: 9m
      - append: {logs/app.log: "ERROR login refused\n"}
      - expect: {replies: []}
      - advance: 1m
      - append: {logs/app.log: "ERROR mail bounced\n"}
      - advance: 599s
      - expect:
          replies: [{contains: [disk full, login refused]}]
      - advance: 1s
      - expect:
          replies:
            - {contains: "09:10"}
            - {contains: ["09:20", mail bounced], lacks: disk full}

  - name: the log is followed through a rotation
    steps:
      - append: {logs/app.log: "ERROR before the rotation\n"}
      - rename: {logs/app.log: logs/app.log.1}
      - append:
          logs/app.log.1: "ERROR late in the old file\n"
          logs/app.log: "ERROR half a line"
      - append: {logs/app.log: " in the new file\n"}
      - advance: 10m
      - expect:
          replies:
            - contains: [before the rotation, late in the old file, half a line in the new file]

  - name: colours and line ends hide no error
    steps:
      - append:
          logs/app.log: "\e[31mERROR\e[0m disk full\rINFO fine\r\n"
          logs/docker.log: |
            {"log":"\u001b[31mFATAL\u001b[0m login refused\n"}
      - advance: 10m
      - expect:
          replies: [{contains: [ERROR disk full, login refused], lacks: fine}]

  - name: JSON lines are told apart by their messages
    steps:
      - append:
          logs/api.log: |
            {"time":1,"level":"error","message":"timeout"}
            {"time":2,"level":"error","message":"timeout"}
            {"time":3,"level":"error","message":"refused"}
      - advance: 10m
      - expect:
          files:
            batch.json: {where: len(doc.items) == 2}

  - name: a report does not wait for a model
    model: {down: true}
    steps:
      - append: {logs/app.log: "ERROR disk full\n"}
      - advance: 10m
      - expect:
          replies: [{contains: [disk full, No model has looked]}]
