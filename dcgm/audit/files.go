package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"srtscope/schema"
)

// openRegular refuses what could block a read, such as a FIFO.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	}
	return os.Open(path)
}

// readJSON reads one JSON value as strictly as the upstream validators do.
func readJSON(path string) ([]byte, error) {
	const limit = 1 << 30
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return nil, err
	}

	data = schema.NullNonFinite(data)
	if !json.Valid(data) {
		return nil, fmt.Errorf("expected one JSON object, in UTF-8 without a byte order mark: %w", json.Unmarshal(data, new(any)))
	}
	return data, nil
}

// Stem returns a file's name without its last extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// StaysBelow reports whether a relative path, with its links resolved, is below root. It need not exist.
func StaysBelow(root, path string) bool {
	realRoot, err := realPath(root)
	if err != nil {
		return false
	}

	resolved, err := realPath(filepath.Join(root, path))
	if errors.Is(err, fs.ErrNotExist) {
		return StaysBelow(root, filepath.Dir(path))
	}
	if err != nil {
		return false
	}

	relative, err := filepath.Rel(realRoot, resolved)
	return err == nil && filepath.IsLocal(relative)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
