strict: true
extensions:
  - builtin:terminal-output
  - builtin:terminal-auth
  - builtin:diff-kind
  - builtin:legacy-models
  - builtin:error-details
  - vendor.json
