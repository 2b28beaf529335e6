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
)

// Write replaces path with what fill writes. The temporary file lives in
// tempDir, which must be on the same file system.
func Write(path, tempDir string, fill func(io.Writer) error) error {
	// os.CreateTemp would ignore the umask, and teammates could not read the file.
	temp := filepath.Join(tempDir, "."+filepath.Base(path)+"."+rand.Text()[:8]+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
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
