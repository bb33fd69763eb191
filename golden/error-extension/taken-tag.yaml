v2: builtin
extensions: [taken-tag.json]
