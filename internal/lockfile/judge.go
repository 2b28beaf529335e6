package lockfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"srtscope/internal/procid"
	"srtscope/schema"
)

// Check returns nil if the lock's holder is dead, and an *InUseError if it may be alive.
// Without a lock, the error is fs.ErrNotExist.
func Check(path string) error {
	lock, err := find(path)
	if err != nil {
		return err
	}
	defer lock.file.Close()
	return judgeByWatching(lock)
}

// A judge returns nil if a lock may be replaced, and else an *InUseError.
type judge func(*foundLock) error

func judgeAtOnce(lock *foundLock) error {
	if lock.holder.state(lock.file) == procid.Gone {
		return nil
	}
	return &InUseError{Host: lock.holder.Host}
}

func judgeByWatching(lock *foundLock) error {
	h := lock.holder
	switch h.state(lock.file) {
	case procid.Alive:
		return &InUseError{Host: h.Host}
	case procid.Gone:
		return nil
	}
	return Watch(Writer{Host: h.Host, Process: h.Process}, lock.file.Name())
}

// state is what can be told of a lock's holder at once.
func (h holder) state(lock *os.File) procid.State {
	state := procid.Check(h.Process)

	// On a local disk, flock also sees into other containers, and tells a lock from its copy.
	if !IsShared(filepath.Dir(lock.Name())) {
		err := tryFlock(lock)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return procid.Alive
		}
		if err == nil && isOfThisBoot(h.Process) {
			return procid.Gone
		}
	}

	if state == procid.Unknown && IsOfEarlierRestart(h.JobID, h.RestartCount) {
		return procid.Gone
	}
	return state
}

// tryFlock lets go at once, since the file's creator may be about to lock it.
func tryFlock(file *os.File) error {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); err != nil {
		return err
	}
	return syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
}

func isOfThisBoot(p *schema.Process) bool {
	own := procid.Self()
	return p != nil && own != nil && p.BootID == own.BootID
}
