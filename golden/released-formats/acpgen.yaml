# Every key of format version 1.
v1: acp-schemas/v1
unstable: false
out: internal/acp
strict: true
adapter: false
reference: true
extras: [proxy]
extensions: [vendor.json]
overlays: [overlay.yaml]
names:
  _meta.traceparent: MetaTraceParent
adapterRules:
  v2:
    - {elements: [ToolKind/think], action: become, target: other}
