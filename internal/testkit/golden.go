package testkit

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write golden files and generated pages, in place of comparing with them")

// Updating reports whether the tests run with -update.
func Updating() bool { return *update }

// Golden requires the file at path to hold text. With -update it writes the file.
func Golden(t testing.TB, path, text string) {
	t.Helper()
	if Updating() {
		Write(t, path, text)
		return
	}

	require.Equal(t, Read(t, path), text, "%s is out of date: if the change is meant, run `make generate` and read its diff", path)
}
