package acp

import "syscall"

// dup2 uses dup3 because newer architectures lack the dup2 system call.
func dup2(from, to int) error { return syscall.Dup3(from, to, 0) }
