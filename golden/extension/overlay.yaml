groups:
  - {name: acme, title: Acme, methods: [_acme/*]}
constructors:
  - name: AcmeProgress
    doc: returns an update on indexing.
    type: SessionUpdate
    value: '{"sessionUpdate": "_acme/progress", "percent": "$percent"}'
