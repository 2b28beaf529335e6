package outfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// noteAt is a file whose earlier ones start with "note".
func noteAt(path string) File {
	return File{
		Path:  path,
		Check: func(string) error { return nil },
		Kind:  "note",
		IsEarlier: func(content *io.SectionReader) bool {
			text, _ := io.ReadAll(content)
			return strings.HasPrefix(string(text), "note")
		},
	}
}

func newNote(w io.Writer) error {
	_, err := io.WriteString(w, "note 2")
	return err
}

func TestRealPathFollowsLinksAsTheKernelDoes(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(dir+"/a/b", 0o777))
	for link, target := range map[string]string{"deep": "a/b", "dangles": "deep/../new", "loop": "loop", "out": "/dev/stdout"} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}

	assert.Equal(t, dir+"/a/x", RealPath(dir+"/deep/../x"))
	assert.Equal(t, dir+"/a/new", RealPath(dir+"/dangles"))
	assert.Equal(t, dir+"/a/b/c/d", RealPath(dir+"/deep/c//d/"))
	assert.Equal(t, dir+"/loop", RealPath(dir+"/loop"))
	assert.Regexp(t, `^/proc/\d+/fd/1$`, RealPath(dir+"/out"))
}

func TestAnEarlierOrEmptyFileIsReplacedAndKeepsItsModeAndLinks(t *testing.T) {
	t.Parallel()
	for _, before := range []string{"", "note 1"} {
		path := testkit.Write(t, filepath.Join(t.TempDir(), strings.Repeat("n", 255)), before)
		require.NoError(t, os.Chmod(path, 0o640))
		link := filepath.Join(t.TempDir(), "link")
		require.NoError(t, os.Symlink(path, link))

		require.NoError(t, noteAt(link).Write(newNote))
		assert.Equal(t, "note 2", testkit.Read(t, path))
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o640), info.Mode())
	}
}

func TestADanglingLinkGetsItsTarget(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.Symlink("target", dir+"/link"))
	require.NoError(t, noteAt(dir+"/link").Write(newNote))
	assert.Equal(t, "note 2", testkit.Read(t, dir, "target"))
}

func TestARefusalComesBeforeTheWork(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mine := testkit.Write(t, dir+"/mine", "my note")
	require.NoError(t, os.Symlink("loop", dir+"/loop"))
	own, err := os.Create(dir + "/own")
	require.NoError(t, err)
	defer own.Close()

	for path, want := range map[string]string{
		mine:                             "mine is not an earlier note, and would be lost: remove it",
		dir:                              "names a folder",
		dir + "/new/":                    "names a folder",
		dir + "/new/file":                "make its folder",
		dir + "/loop":                    "too many levels",
		"/dev/fd/999999":                 "not open for writing",
		fmt.Sprint("/dev/fd/", own.Fd()): "not open for writing",
	} {
		err := noteAt(path).Write(func(io.Writer) error { return errors.New("the work began") })
		require.ErrorContains(t, err, want)
	}
	assert.Equal(t, "my note", testkit.Read(t, mine))
}

func TestAFileThatAppearsDuringTheWorkStays(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	err := noteAt(dir + "/out").Write(func(w io.Writer) error {
		testkit.Write(t, dir+"/out", "mine")
		return newNote(w)
	})
	require.ErrorContains(t, err, "would be lost")
	assert.Equal(t, "mine", testkit.Read(t, dir, "out"))
	assert.Len(t, testkit.Glob(t, dir, "*"), 1)
}

func TestAPipeIsWrittenThrough(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o666))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer reader.Close()

	require.NoError(t, noteAt(path).Write(newNote))
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, "note 2", string(text))
}
