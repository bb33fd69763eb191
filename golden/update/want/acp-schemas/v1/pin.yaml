# Written by acpgen update.
origin: up/3
sha256:
  schema.json: 8de1409c0d1c29a32c954f144789a955e5cc94fb74fd78dabe0b8459ecea1538
