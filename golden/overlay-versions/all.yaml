methods:
  - {name: session/load, condition: "Only v1 has it, which is enough."}
  - {name: session/nap, required: true}
