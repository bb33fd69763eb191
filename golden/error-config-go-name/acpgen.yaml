v1: schema.json
names:
  PingNotification: "x; func init()"
