v1: builtin
strict: true
names: {"TextBlock()": Text}
