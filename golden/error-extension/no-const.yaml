v2: builtin
extensions: [no-const.json]
