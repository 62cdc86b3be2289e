title: Fields and references
base: 3-reuse
remove: [file, remind, revise]
nodes:
  - {id: planner, cache: false}
  - {id: executor, cache: false}
  - {id: reporter, cache: false}
