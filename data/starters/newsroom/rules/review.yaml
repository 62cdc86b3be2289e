# The verdict on a whole story. doc has title, summary, body, material and extractive. If a model
# wrote it, there are also expert.verdict and facts.verdict.
start: 0
threshold: 0

lists:
  banned: [as an AI, language model, lorem ipsum, click here, you won't believe, shocking]

rules:
  - when: len(mentions(join([doc.title, doc.summary, doc.body], " "), lists.banned)) > 0
    veto: true
    reason: it has banned words, {{expr `join(mentions(join([doc.title, doc.summary, doc.body], " "), lists.banned), ", ")`}}
  - when: not doc.extractive && (len(doc.body) <= len(doc.summary) || doc.title == doc.summary)
    veto: true
    reason: its title, summary and body do not each add to the last
  - when: not doc.extractive && doc.body matches `(?m)^\s*(#|\x60{3}|\*\*)`
    veto: true
    reason: its body is not plain paragraphs
  - when: (doc.expert.verdict ?? "publish") != "publish"
    veto: true
    reason: the section's expert, a model, turned it down
  - when: (doc.facts.verdict ?? "supported") != "supported"
    veto: true
    reason: the fact check, by a model, found it unsupported by its sources
