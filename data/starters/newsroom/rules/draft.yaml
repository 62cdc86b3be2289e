# Judges one part of a story. doc has part (title, summary or body), copy (what the model wrote) and
# material. The model is shown the reasons when it tries again.
start: 0
threshold: 0

lists:
  fewest_characters: {title: 12, summary: 40, body: 120}
  most_characters: {title: 120, summary: 400, body: 2000}

rules:
  - when: len(doc.copy) < lists.fewest_characters[doc.part]
    veto: true
    reason: it is too short
  - when: len(doc.copy) > lists.most_characters[doc.part]
    veto: true
    reason: it is too long
  - when: doc.part != "body" && doc.copy contains "\n"
    veto: true
    reason: it must be one line
  - when: coverage(doc.copy, doc.title + " " + doc.material) < 0.5
    veto: true
    reason: it strays from the source
  - when: >-
      let known = findAll(doc.title + " " + doc.material, `\d+(?:[.,]\d+)*`);
      any(findAll(doc.copy, `\d+(?:[.,]\d+)*`), # not in known)
    veto: true
    reason: it has a number that is not in the source
