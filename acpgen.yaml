# yaml-language-server: $schema=schemas/acpgen.schema.json
out: generated
strict: true
extras: [remote, proxy]
reference: true
