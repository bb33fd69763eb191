v1: schema.json
names: {Cal: Invocation}
