v2: builtin
extensions: [redefines.json]
