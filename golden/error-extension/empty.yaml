v2: builtin
extensions: [empty.json]
