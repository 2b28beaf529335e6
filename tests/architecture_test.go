package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestArchitectureHasARowForEachPackage(t *testing.T) {
	var described []string
	inTable := false
	for line := range strings.Lines(testkit.Read(t, testkit.Root("docs", "architecture.md"))) {
		inTable = strings.HasPrefix(line, "| Package |") || (inTable && strings.HasPrefix(line, "|"))
		if !inTable {
			continue
		}

		firstCell := strings.Split(line, "|")[1]
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(firstCell, -1) {
			described = append(described, "srtscope/"+name[1])
		}
	}

	packages := strings.Fields(run(t, "go", "list", "-C", testkit.Root(), "./..."))
	assert.ElementsMatch(t, packages, described)
}
