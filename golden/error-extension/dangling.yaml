v2: builtin
extensions: [dangling.json]
