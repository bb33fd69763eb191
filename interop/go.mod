module github.com/acpgen/acpgen/interop

go 1.27.0

require (
	github.com/acpgen/acpgen v0.0.0
	github.com/coder/acp-go-sdk v0.20.0
)

require (
	github.com/aymanbagabas/go-udiff v0.4.2 // indirect
	github.com/coder/websocket v1.8.17 // indirect
)

replace github.com/acpgen/acpgen => ../

ignore node_modules
