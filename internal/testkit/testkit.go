// Package testkit holds what tests of several packages need.
package testkit

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
)

// ModuleDir returns the folder that holds the source of this module, or of one that it requires.
func ModuleDir(module string) (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", module, err)
	}
	return strings.TrimSpace(string(dir)), nil
}

// root is asked of the go command, because under -trimpath a program does not know where its source is.
var root = sync.OnceValue(func() string {
	dir, err := ModuleDir("srtscope")
	if err != nil {
		panic(err)
	}
	return dir
})

// Root returns a path below the root of the repository.
func Root(elements ...string) string {
	return filepath.Join(append([]string{root()}, elements...)...)
}

// Corpus returns a path in the folder of outside samples that SRT_CORPUS names.
func Corpus(t testing.TB, elements ...string) string {
	t.Helper()
	require.DirExists(t, filepath.Join(os.Getenv("SRT_CORPUS"), "real"), "SRT_CORPUS must name the folder of outside samples")
	return filepath.Join(append([]string{os.Getenv("SRT_CORPUS")}, elements...)...)
}

// Write creates a file, and its directory. It returns path.
func Write(t testing.TB, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

// JSON returns v as one line of JSON.
func JSON(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return string(data) + "\n"
}

// Decode parses JSON.
func Decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	return v
}

// Rows reads a whole Parquet table.
func Rows[T any](t testing.TB, path ...string) []T {
	t.Helper()
	rows, err := parquet.ReadFile[T](filepath.Join(path...))
	require.NoError(t, err)
	return rows
}

// Glob lists the files that match a pattern, and fails if there are none.
func Glob(t testing.TB, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	require.NotEmpty(t, paths, filepath.Join(pattern...))
	return paths
}
