//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package acp

import (
	"errors"
	"os"
	"syscall"
)

// redirectStdio moves the protocol to descriptors that no child inherits.
func redirectStdio() (*stream, func() error, error) {
	nullDescriptor, err := syscall.Open(os.DevNull, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	defer syscall.Close(nullDescriptor)
	in, err := redirectDescriptor(syscall.Stdin, nullDescriptor)
	if err != nil {
		return nil, nil, err
	}
	out, err := redirectDescriptor(syscall.Stdout, syscall.Stderr)
	if err != nil {
		return nil, nil, errors.Join(err, in.restoreDescriptor())
	}
	input := &pollingReader{ReadCloser: in.file}
	if in.isNonblocking {
		input.tryRead = newNonblockingRead(in.file)
	}
	s := newStream(input, out.file)
	if out.isNonblocking {
		s.nonblockingWrite = newNonblockingWrite(out.file)
	}
	return s, func() error { return errors.Join(out.restoreDescriptor(), in.restoreDescriptor()) }, nil
}

// redirection is a standard descriptor that has been redirected.
type redirection struct {
	standard      int
	private       int      // a duplicate of the original standard descriptor
	file          *os.File // wraps private
	isNonblocking bool     // private is in non-blocking mode
	wasBlocking   bool     // private was in blocking mode
}

func redirectDescriptor(standard, target int) (*redirection, error) {
	syscall.ForkLock.RLock()
	private, err := syscall.Dup(standard)
	if err == nil {
		syscall.CloseOnExec(private)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	d := &redirection{standard: standard, private: private}
	if isPrivatePipe(private) {
		flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(private), syscall.F_GETFL, 0)
		d.isNonblocking = errno == 0 && syscall.SetNonblock(private, true) == nil
		d.wasBlocking = d.isNonblocking && flags&syscall.O_NONBLOCK == 0
	}
	d.file = os.NewFile(uintptr(private), "stdio")
	if err := dup2(target, standard); err != nil {
		return nil, errors.Join(err, d.restoreDescriptor())
	}
	return d, nil
}

// isPrivatePipe reports whether fd may be made non-blocking, as pollingReader
// needs. The mode is shared by all duplicates of fd, so fd must be neither a terminal nor
// the standard error that children inherit.
func isPrivatePipe(fd int) bool {
	var status, stderr syscall.Stat_t
	if syscall.Fstat(fd, &status) != nil || syscall.Fstat(syscall.Stderr, &stderr) != nil {
		return false
	}
	kind := status.Mode & syscall.S_IFMT
	return (kind == syscall.S_IFIFO || kind == syscall.S_IFSOCK) && (status.Dev != stderr.Dev || status.Ino != stderr.Ino)
}

func (d *redirection) restoreDescriptor() error {
	// Close precedes the switch to blocking mode, in which a read could block it.
	err := errors.Join(dup2(d.private, d.standard), d.file.Close())
	if d.wasBlocking && err == nil {
		return syscall.SetNonblock(d.standard, false)
	}
	return err
}
