v1: schema.json
names:
  PingNotification:
