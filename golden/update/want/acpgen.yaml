# Bindings for the talk agent.
v1: acp-schemas/v1 # moves weekly

out: internal/acp
reference: true
