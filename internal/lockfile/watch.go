package lockfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"srtscope/internal/openfile"
	"srtscope/schema"
)

const (
	// watchFor is three times the longest pause of a healthy writer.
	watchFor  = 3 * time.Second
	lookEvery = 100 * time.Millisecond
	// longestSilence is twice the time for which Linux keeps what was written to a file that stays open.
	longestSilence = time.Minute
)

// InUseError means that files are those of a live process, or may be.
type InUseError struct {
	Host string // "" if it is not known
	// Doubt is how much longer a writer that has fallen silent passes for alive. It is 0 for one that is seen to live.
	Doubt time.Duration
}

func (e *InUseError) Error() string {
	where := ""
	if e.Host != "" {
		where = " on " + e.Host
	}
	if e.Doubt == 0 {
		return "it is running" + where
	}
	return fmt.Sprintf("it has fallen silent%s, and may still be running: if it was killed, try again in %s", where, e.Doubt)
}

// IsInUse reports whether err is, or wraps, an *InUseError.
func IsInUse(err error) bool {
	_, inUse := errors.AsType[*InUseError](err)
	return inUse
}

// Writer is what is known of the process that writes some files, which may be nothing.
type Writer struct {
	Host    string
	Process *schema.Process
}

func (w Writer) isOnAnotherNode() bool {
	if w.Process != nil {
		return !isOfThisBoot(w.Process)
	}
	host, _ := os.Hostname() // without one, every node is another
	return w.Host != "" && w.Host != host
}

// Watch judges a writer by its files, one of which changes every second while it lives. It returns nil if the
// writer is dead or its files have gone, and else an *InUseError. The first file's folder stands for all.
func Watch(writer Writer, paths ...string) error {
	first := statAll(paths)
	for deadline := time.Now().Add(watchFor); time.Now().Before(deadline); {
		time.Sleep(lookEvery)
		now := statAll(paths)
		if anyChanged(first, now) {
			return &InUseError{Host: writer.Host}
		}
		if anyExists(first) && !anyExists(now) {
			return nil
		}
	}

	dir := filepath.Dir(paths[0])
	mayLag := IsShared(dir) || writer.isOnAnotherNode()
	if !mayLag || !anyExists(first) {
		return nil
	}

	// A date far in the future, as a copy may have, says as little as one far in the past.
	silence := fileSystemTime(dir).Sub(lastModified(first))
	if silence.Abs() < longestSilence {
		return &InUseError{Host: writer.Host, Doubt: (longestSilence - silence).Truncate(time.Second) + time.Second}
	}
	return nil
}

// statAll has nil for a file that is absent.
func statAll(paths []string) (infos []os.FileInfo) {
	for _, path := range paths {
		info, _ := openfile.FreshStat(path)
		infos = append(infos, info)
	}
	return infos
}

func anyExists(infos []os.FileInfo) bool {
	return slices.ContainsFunc(infos, func(info os.FileInfo) bool { return info != nil })
}

func anyChanged(before, after []os.FileInfo) bool {
	for i, now := range after {
		then := before[i]
		if now == nil {
			continue
		}
		if then == nil || !os.SameFile(then, now) || then.Size() != now.Size() || !then.ModTime().Equal(now.ModTime()) {
			return true
		}
	}
	return false
}

func lastModified(infos []os.FileInfo) (last time.Time) {
	for _, info := range infos {
		if info != nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
