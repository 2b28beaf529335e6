// Package lockfile keeps processes apart, also on different nodes of a shared file
// system, and tells the files of a live process from those that a dead one has left.
//
// It needs no flock, which may hold on one node only, and compares no two nodes' clocks.
// A lock is a file that only one can create. It names its holder, who touches it every second.
package lockfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"srtscope/internal/openfile"
)

const (
	touchEvery = time.Second
	retryEvery = 20 * time.Millisecond
	// maxTries bounds Take among processes that keep taking and releasing the lock.
	maxTries = 100
	// successorSuffix names the lock that gives the right to replace a dead one.
	successorSuffix = ".next"
)

// Lock is a lock that this process holds.
type Lock struct {
	path    string
	content []byte
	file    *os.File

	stop, stopped chan struct{}
}

// Take creates the lock, in place of one whose holder is dead. If that may be
// alive, the error is an *InUseError. It may take a few seconds to tell.
func Take(path string) (*Lock, error) { return hold(path, judgeByWatching) }

// Await is Take for a lock that is held only briefly. After patience it takes the lock from whoever
// has it. So a holder that was killed or suspended delays one process, and not each that follows.
func Await(path string, patience time.Duration) (*Lock, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(retryEvery) {
		if l, err := hold(path, judgeAtOnce); !IsInUse(err) {
			return l, err
		}
	}
	return hold(path, func(*foundLock) error { return nil })
}

func hold(path string, judge judge) (*Lock, error) {
	l, err := take(path, judge)
	if err != nil {
		return nil, err
	}

	l.stop = make(chan struct{})
	l.stopped = make(chan struct{})
	go l.keepFresh()
	return l, nil
}

func take(path string, judge judge) (*Lock, error) {
	for range maxTries {
		l, err := create(path)
		if !errors.Is(err, fs.ErrExist) {
			return l, err
		}

		if l, err := replace(path, judge); l != nil || err != nil {
			return l, err
		}
	}
	return nil, &InUseError{}
}

func create(path string) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}

	l := &Lock{path: path, content: self().encode(), file: file}
	if err := l.fill(); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	return l, nil
}

func (l *Lock) fill() error {
	if IsShared(filepath.Dir(l.path)) {
		if _, err := l.file.Write(l.content); err != nil {
			return err
		}
		return l.file.Sync() // or other nodes would find it empty
	}

	// This comes first, so that a file that names a live holder is always locked.
	for errors.Is(syscall.Flock(int(l.file.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
	_, err := l.file.Write(l.content)
	return err
}

// replace returns nil if the lock has gone, or another has replaced it first. To remove it and create
// it again would not do: of two that found it dead, the slower would remove the other's.
func replace(path string, judge judge) (*Lock, error) {
	earlier, err := find(path)
	if isGone(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer earlier.file.Close()

	if err := judge(earlier); err != nil {
		return nil, err
	}

	// This ends, since a name cannot grow for ever.
	successor, err := take(path+successorSuffix, judge)
	if err != nil {
		return nil, err
	}
	// The content alone would not do: every lock is empty while it is being made.
	if !hasContent(path, earlier.content) || openfile.LostItsName(earlier.file) {
		successor.remove()
		return nil, nil
	}

	earlier.file.Close() // NFS replaces a file that is open in two steps, and between them the name is free
	if err := os.Rename(successor.path, path); err != nil {
		successor.remove()
		return nil, err
	}
	successor.path = path
	return successor, nil
}

func (l *Lock) keepFresh() {
	defer close(l.stopped)
	for {
		select {
		case <-l.stop:
			return
		case <-time.After(touchEvery):
		}

		// Without times, an NFS server takes its own. If this fails, the next try may not.
		if l.IsHeld() {
			_ = unix.UtimesNanoAt(unix.AT_FDCWD, l.path, nil, 0)
		}
	}
}

// IsHeld is false once the lock was removed, or another has taken this process for dead.
func (l *Lock) IsHeld() bool { return hasContent(l.path, l.content) }

// Release removes the lock, unless another has taken its name.
func (l *Lock) Release() {
	close(l.stop)
	<-l.stopped
	l.remove()
}

func (l *Lock) remove() {
	if IsShared(filepath.Dir(l.path)) {
		l.file.Close() // NFS keeps a file that is open, under another name
	} else {
		defer l.file.Close() // its flock shows that we live
	}

	if l.IsHeld() {
		_ = os.Remove(l.path) // one that stays is found dead later
	}
}

func hasContent(path string, content []byte) bool {
	there, err := find(path)
	if err != nil {
		return false
	}
	defer there.file.Close()
	return bytes.Equal(there.content, content)
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE) }
