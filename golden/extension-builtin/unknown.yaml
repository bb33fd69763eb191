extensions: [builtin:terminals]
