v1: schema.json
names:
  Call: Invocation
  Call.URL: LegacyURL
