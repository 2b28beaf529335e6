package testkit

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write golden files and generated pages, in place of comparing with them")

// Golden requires the file at path to hold text. With -update it writes the file.
func Golden(t testing.TB, path, text string) {
	t.Helper()
	if *update {
		Write(t, path, text)
		return
	}

	require.Equal(t, Read(t, path), text, "%s is out of date: if the change is meant, run `make generate` and read its diff", path)
}

// GeneratedFrom returns the first lines of a page that is generated from the table in a package.
func GeneratedFrom(dir string) string {
	return "<!-- Generated from " + dir + " by `make generate`. Change the table there, not this page. -->\n\n"
}
