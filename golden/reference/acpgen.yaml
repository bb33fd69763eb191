v1: v1.json
v2: v2.json
adapter: false
overlays: [overlay.yaml]
extensions: [acme.json]
