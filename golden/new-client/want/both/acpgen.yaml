# Settings for acpgen, which go generate runs.
out: generated
