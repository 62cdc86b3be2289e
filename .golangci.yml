version: "2"

run:
  tests: true
  build-tags: [model, browser, install]

linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, revive, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      ignore-rules: [humanize, unrecognized, color, initialize, unauthorized] # a package, CSS, and words of libraries and protocols
    revive:
      rules:
        - name: exported
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
