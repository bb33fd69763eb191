v2: builtin
extensions: [member.json]
