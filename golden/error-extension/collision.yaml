v2: builtin
extensions: [collision.json]
