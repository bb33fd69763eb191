v1: schema.json
overlays: [overlay.yaml]
