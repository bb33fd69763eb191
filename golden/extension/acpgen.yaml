extensions: [acme.json]
overlays: [overlay.yaml]
names:
  _meta.traceparent: MetaTraceParent
