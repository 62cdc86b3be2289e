# `myelin test` runs these with no model and no pdftotext: here a "PDF" is its own text.

programs:
  - {node: extract, echo: true}

model:
  - {request: paper, reply: {vendor: "Acme, Inc.", date: 2030-01-04, total: 1000}}
  - {request: crane, reply: {vendor: "Acme, Inc.", date: 2030-01-04, total: 1250000}}
  - {request: truck, reply: {vendor: "Acme, Inc.", date: 2030-01-04, total: 48000}}
  - {request: sums, reply: {vendor: "=1+1", date: 2029-12-30, total: 19.5}}

cases:
  - name: up to 1000 is filed without asking
    steps:
      - write: {scans/scan.pdf: paper}
      - expect:
          approvals: []
          files:
            "filed/Acme, Inc./2030/2030-01-04_*.pdf": {count: 1, equals: paper}

  - name: above 1000 a person decides
    steps:
      - write: {scans/scan.pdf: crane}
      - advance: 7d
      - expect:
          approvals: ["Accept 1250000 from Acme, Inc., dated 2030-01-04?"]
          absent: ["filed/**", invoices.csv]
      - deny: "1250000"
      - expect:
          absent: ["filed/**", invoices.csv]
          files:
            "denied/*.json": {where: doc.total == 1250000}

  - name: the scanner uses a name again while an approval waits
    steps:
      - write: {scans/scan.pdf: crane}
      - write: {scans/scan.pdf: truck}
      - write: {scans/scan.pdf: paper}
      - approve: "1250000"
      - expect:
          approvals: [{contains: "48000"}]
          files:
            "filed/**": {count: 1, equals: crane}
      - approve: "48000"
      # One name, one vendor and one date, and still none has replaced another.
      - expect:
          files:
            "filed/**": {count: 3, where: 'text in ["crane", "truck", "paper"]'}

  - name: awkward vendors and large totals come out right in a spreadsheet
    steps:
      - write: {scans/a.pdf: crane, scans/b.pdf: sums}
      - approve: Acme
      - expect:
          files:
            invoices.csv:
              contains:
                - '"vendor","date","total","file"'
                - '"Acme, Inc.","2030-01-04","1250000.00"'
                - '"''=1+1","2029-12-30","19.50"'

  - name: the same PDF twice is one invoice
    steps:
      - write: {scans/scan.pdf: paper, scans/copy.pdf: paper}
      - expect:
          files:
            "filed/**": {count: 1}
            invoices.json: {where: len(doc) == 1}

  - name: a person corrects the CSV by editing what was read
    steps:
      - write: {scans/scan.pdf: paper}
      - write: {accepted/382635c9325b.json: {vendor: "Acme, Inc.", date: 2030-01-04, total: 100}}
      - expect:
          files:
            invoices.csv: {contains: '"100.00"', lacks: '"1000.00"'}

  - name: a picture with no text is kept for a person
    programs: {stdout: "\f"}
    steps:
      - write: {scans/scan.pdf: a photograph}
      - expect:
          model_calls: 0
          files:
            "unread/*.pdf": a photograph

  - name: a broken PDF is set aside, and the next is filed
    programs: {stdin: rubbish, error: cannot read the xref table}
    steps:
      - write: {scans/a.pdf: rubbish, scans/b.pdf: paper}
      - advance: 1m
      - expect:
          set_aside: [{node: extract, path: scans/a.pdf, error: xref}]
          files:
            "filed/**": paper
