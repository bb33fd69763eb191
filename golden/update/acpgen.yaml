# Bindings for the talk agent.
v1:   up/1/schema/schema.json   # moves weekly

out: internal/acp
reference: true
