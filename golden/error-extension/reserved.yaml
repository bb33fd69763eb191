v2: builtin
extensions: [reserved.json]
