version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gochecksumtype
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gochecksumtype:
      default-signifies-exhaustive: true
  exclusions:
    generated: disable
    presets:
      - std-error-handling
    rules:
      # These functions are the bodies of tests, which run once for each version.
      - path: ^templates/acp/.*_test
        linters: [thelper]
        source: runForEachVersion
      - path: ^templates/sessions/.*_test
        linters: [thelper]
        source: runWithEachBackend
      - path: (templates/acpclient|realagent)/.*_test
        linters: [thelper]
        source: runScripted|RunInNamespace
      # Generated code joins these files, and uses what its schemas call for.
      - path: ^(templates/(convert|state)/|generated/convert/report\.go)
        linters: [unused]
      # Generated code answers to the standard linters. The rest judge wording
      # and names, which come from the schemas.
      - path: ^generated/
        linters: [gocritic, misspell, revive, unconvert, unparam]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/acpgen/acpgen

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
