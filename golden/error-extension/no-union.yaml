v2: builtin
extensions: [no-union.json]
