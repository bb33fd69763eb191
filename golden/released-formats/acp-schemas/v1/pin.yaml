# Written by acpgen update.
origin: upstream
sha256:
  schema.json: e390988b65ae173efa323ed1e35c88376199ae2e79f3cf4073daf35a9e4293c4
