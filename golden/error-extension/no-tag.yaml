v2: builtin
extensions: [no-tag.json]
