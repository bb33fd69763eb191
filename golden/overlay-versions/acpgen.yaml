overlays: [all.yaml, v2.yaml]
adapter: false
