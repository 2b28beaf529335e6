// Package openfile tells whether a file that is being appended to can still be found.
package openfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// LostItsName reports whether the file was removed or moved, whether or not another has its name now.
func LostItsName(file *os.File) bool {
	there, err := os.Stat(file.Name())
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE)
	}

	ours, err := file.Stat()
	if err != nil {
		return errors.Is(err, syscall.ESTALE) // NFS, after another node removed it
	}
	return !os.SameFile(there, ours)
}
