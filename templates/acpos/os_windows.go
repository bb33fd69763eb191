package acpos

import (
	"os"
	"syscall"
)

// prepareReplacement returns false if a rename would detach the original's hard links.
func prepareReplacement(_, original *os.File) (bool, error) {
	var status syscall.ByHandleFileInformation
	err := syscall.GetFileInformationByHandle(syscall.Handle(original.Fd()), &status)
	return status.NumberOfLinks == 1, err
}

// GetSignalName returns "", since this system has no signals.
func GetSignalName(*os.ProcessState) string { return "" }
