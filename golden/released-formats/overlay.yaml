groups:
  - {name: talk, title: Talk, methods: [talk/*]}
