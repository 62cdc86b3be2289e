# The same roles, search and instructions. The retriever hands on the files that it found, and
# only those, in place of references to their lines; no role takes a field out.
title: Whole text
base: 2-references
nodes:
  - {id: retriever, emit: "work/hits/*.json"}
  - id: open
    type: set
    watch: "work/hits/*.json"
    emit: "work/found/*.json"
    config:
      steps:
        - evidence: "map(uniq(map(doc.evidence, .path)), extend(cite(#), {text: read(#).text}))"
  - {id: recognise, output_schema: null}
  - {id: brief, output_schema: null, config: {keep: null}}
  - {id: findings, config: {keep: null}}
  - {id: reporter, input_schema: null}
  - id: executor
    input_schema: null
    config:
      prompt_file: null
      prompt: |
        A file holds:
        {{quote .doc.data}}

        In Python, `lines` is the list of its lines and `terms` is a list of words. The module re is imported.
        For example, this prints the lines that contain a term:
        print([line for line in lines if any(term in line for term in terms)])
        {{if expr "doc.error != nil"}}
        This failed with "{{.doc.error}}":
        {{.doc.program.code}}
        {{end}}
        Write one such line that prints {{.doc.task}}.
