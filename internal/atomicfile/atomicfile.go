// Package atomicfile replaces files so that a reader, or a kill at any moment,
// finds either the old content or the new.
package atomicfile

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// maxNameBytes leaves room for the rest of a temporary name within a file system's 255.
const maxNameBytes = 200

// Write replaces path with what fill writes. The temporary file lives in
// tempDir, which must be on the same file system.
func Write(path, tempDir string, fill func(io.Writer) error) error {
	// os.CreateTemp would ignore the umask, and teammates could not read the file.
	return write(path, tempDir, 0o666, func(f *os.File) error { return fill(f) })
}

// Rewrite is Write for a user's file. It keeps the permissions of one that is there, and its owner and group if it may.
func Rewrite(path string, fill func(io.Writer) error) error {
	earlier, err := os.Stat(path)
	if err != nil {
		return Write(path, filepath.Dir(path), fill)
	}

	return write(path, filepath.Dir(path), 0o600, func(f *os.File) error {
		// Only root may give a file away, and some file systems have neither owners nor modes.
		stat := earlier.Sys().(*syscall.Stat_t)
		_ = f.Chown(-1, int(stat.Gid))
		_ = f.Chown(int(stat.Uid), -1)
		_ = f.Chmod(earlier.Mode().Perm())
		return fill(f)
	})
}

var tempName = regexp.MustCompile(`^\..*\.[A-Z2-7]{8}\.tmp$`)

// TempPath returns a hidden name in dir that no other process has, on any node.
func TempPath(dir, name string) string {
	name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	return filepath.Join(dir, "."+name+"."+rand.Text()[:8]+".tmp")
}

// IsTemp reports whether path is a TempPath. A kill may leave such a file, and readers pass over it.
func IsTemp(path string) bool { return tempName.MatchString(filepath.Base(path)) }

func write(path, tempDir string, mode os.FileMode, fill func(*os.File) error) error {
	temp := TempPath(tempDir, filepath.Base(path))
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp)

	if err := errors.Join(fill(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// WriteJSON is Write for an indented JSON document.
func WriteJSON(path, tempDir string, v any) error {
	return Write(path, tempDir, func(w io.Writer) error { return EncodeJSON(w, v) })
}

// EncodeJSON writes v as all our JSON documents are written.
func EncodeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
