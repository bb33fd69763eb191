v1: bare.json
strict: true
