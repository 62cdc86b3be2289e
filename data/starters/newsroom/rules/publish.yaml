# The last gate. doc.sources are those that bear on the story, best first, one a site and four at most.
# Each has a relevance from 0 to 1: the share of the story's title and summary that is in it.
start: 50
threshold: 60

rules:
  - {when: len(doc.sources) == 0, veto: true, reason: no source bears on the story}
  - {when: "doc.sources[0].relevance >= 0.4", add: 20, reason: a source bears closely on it}
  - {when: "doc.sources[0].relevance < 0.4", add: -5, reason: no source bears closely on it}
  - {when: len(doc.sources) > 1, add: 15, reason: several sites bear on it}
