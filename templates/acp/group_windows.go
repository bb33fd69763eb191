package acp

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"
)

var terminateSignal = os.Kill

var (
	kernel32           = syscall.NewLazyDLL("kernel32.dll")
	createJobObject    = kernel32.NewProc("CreateJobObjectW")
	assignProcessToJob = kernel32.NewProc("AssignProcessToJobObject")
	setJobInformation  = kernel32.NewProc("SetInformationJobObject")
	terminateJobObject = kernel32.NewProc("TerminateJobObject")
	resumeProcess      = syscall.NewLazyDLL("ntdll.dll").NewProc("NtResumeProcess")
)

const (
	createSuspended          = 0x4
	extendedLimitInformation = 9
	killOnJobClose           = 0x2000
)

// jobLimits has the layout of JOBOBJECT_EXTENDED_LIMIT_INFORMATION.
type jobLimits struct {
	_     [2]int64
	flags uint32
	_     [4]uintptr
	_     [1]uint64
	_     [8 - unsafe.Sizeof(uintptr(0))]byte // C aligns what follows to 8 bytes
	_     [6]uint64
	_     [4]uintptr
}

// processGroup is the job that holds a child and its descendants.
type processGroup struct {
	mu  sync.Mutex
	job uintptr // 0 once it is closed
}

// startProcessGroup starts the child suspended, so that it has no descendant before it
// is in the job.
func startProcessGroup(cmd *exec.Cmd) (*processGroup, error) {
	job, _, err := createJobObject.Call(0, 0)
	if job == 0 {
		return nil, fmt.Errorf("create a job: %w", err)
	}
	g := &processGroup{job: job}
	// The system closes the job if this process is killed.
	limits := jobLimits{flags: killOnJobClose}
	if ok, _, err := setJobInformation.Call(job, extendedLimitInformation, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits)); ok == 0 {
		g.terminateMembers()
		return nil, fmt.Errorf("set up a job: %w", err)
	}
	var attr syscall.SysProcAttr
	if cmd.SysProcAttr != nil {
		attr = *cmd.SysProcAttr
	}
	attr.CreationFlags |= createSuspended
	cmd.SysProcAttr = &attr
	if err := cmd.Start(); err != nil {
		g.terminateMembers()
		return nil, err
	}
	if err := g.addProcess(cmd.Process); err != nil {
		_ = cmd.Process.Kill() // err is the cause to report
		_ = cmd.Wait()
		g.terminateMembers()
		return nil, err
	}
	return g, nil
}

func (g *processGroup) addProcess(process *os.Process) (err error) {
	handleErr := process.WithHandle(func(handle uintptr) {
		if ok, _, callErr := assignProcessToJob.Call(g.job, handle); ok == 0 {
			err = fmt.Errorf("put the process in a job: %w", callErr)
		} else if status, _, _ := resumeProcess.Call(handle); status != 0 {
			err = fmt.Errorf("resume the process: status %#x", status)
		}
	})
	return cmp.Or(handleErr, err)
}

func (g *processGroup) sendSignal(os.Signal) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.job == 0 {
		return os.ErrProcessDone
	}
	if ok, _, err := terminateJobObject.Call(g.job, 1); ok == 0 {
		return err
	}
	return nil
}

// terminateMembers terminates the processes that remain after the child has exited.
func (g *processGroup) terminateMembers() {
	_ = g.sendSignal(os.Kill) // the job may be empty
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = syscall.CloseHandle(syscall.Handle(g.job))
	g.job = 0
}
