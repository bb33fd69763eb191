versions: [2]
replacements:
  - elements: [fs/read_text_file]
    by: [session/prompt, ContentBlock]
    note: The client includes the file in the prompt.
