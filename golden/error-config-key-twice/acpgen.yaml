out: a
out: b
