v2: builtin
extensions: [versions.json]
