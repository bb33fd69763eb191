out: api
names: {a: b
strict: true
