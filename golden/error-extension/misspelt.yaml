v2: builtin
extensions: [misspelt.json]
