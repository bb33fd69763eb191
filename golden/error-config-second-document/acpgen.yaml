out: a
---
out: b
