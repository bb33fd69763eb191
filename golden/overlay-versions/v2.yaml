versions: [2]
methods:
  - {name: fs/read_text_file, required: true}
