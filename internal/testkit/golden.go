package testkit

import (
	"flag"
	"strings"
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

// GeneratedFrom returns the first lines of a page that is generated from some source, such as "the table in `internal/reason`".
func GeneratedFrom(source string) string {
	return "> `make generate` writes this page from " + source + ". Make changes there, not here.\n\n"
}

// Markdown turns double quotes into backticks, which the raw string of a page's text cannot hold.
func Markdown(text string) string { return strings.ReplaceAll(text, `"`, "`") }
