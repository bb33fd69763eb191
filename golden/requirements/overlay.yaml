connection:
  rejectNullID: true
  cancelPromptBySession: false
requirements:
  - {id: offered-notebook, description: Text., methods: [notes/add], select: notebook, check: offered, offers: notebooks, key: id, example: '{}'}
  - {id: non-empty-title, description: Text., methods: [notes/add], select: title, check: nonEmpty, policy: true, example: '{}'}
  - {id: recognized-color, description: Text., methods: [notes/add], select: color, check: recognized, example: '{}'}
  - {id: recognized-attachment, description: Text., methods: [notes/add], select: attachments, check: recognized, example: '{}'}
  - {id: tag-count, description: Text., methods: [notes/add], select: tags, check: schema, example: '{}'}
  - {id: absolute-path, description: Text., methods: [notes/add], select: attachments/file.path, check: absolutePath, example: '{}'}
  - {id: unique-name, description: Text., methods: [notes/add], select: attachments, check: unique, key: name, except: [link], example: '{}'}
  - {id: unknown-member, description: Text., methods: [notes/add], select: body, check: nonEmpty, example: '{}'}
  - {id: unknown-check, description: Text., methods: [notes/add], select: title, check: short, example: '{}'}
  - {id: wrong-type, description: Text., methods: [notes/add], select: attachments, check: absolutePath, example: '{}'}
  - {id: no-enum, description: Text., methods: [notes/add], select: title, check: recognized, example: '{}'}
  - {id: no-list, description: Text., methods: [notes/add], select: title, check: unique, key: name, example: '{}'}
  - {id: unknown-key, description: Text., methods: [notes/add], select: attachments, check: unique, key: id, example: '{}'}
  - {id: unknown-offers, description: Text., methods: [notes/add], select: notebook, check: offered, offers: books, key: id, example: '{}'}
  - {id: through-map, description: Text., methods: [notes/add], select: links.id, check: nonEmpty, example: '{}'}
  - {id: unknown-method, description: Text., methods: [notes/remove], select: title, check: nonEmpty, example: '{}'}
  - {id: invalid-example, description: Text., methods: [notes/add], select: title, check: nonEmpty, example: '['}
