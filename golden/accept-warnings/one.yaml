v1: schema.json
strict: true
extensions: [vendor.json]
acceptWarnings:
  - {code: reserved-name, element: "vendor/ask"}
