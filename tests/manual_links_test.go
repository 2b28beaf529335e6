package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestManualLinksResolve(t *testing.T) {
	t.Parallel()
	for _, page := range manualPages(t) {
		t.Run(page.name(), func(t *testing.T) {
			assert.Empty(t, brokenLinks(t, page), page.path)
		})
	}
}

var (
	inlineCode = regexp.MustCompile("`[^`]*`")
	linkTarget = regexp.MustCompile(`\]\(([^)\s]+)\)`)
)

func brokenLinks(t *testing.T, page manualPage) (broken []string) {
	for _, line := range page.prose {
		for _, match := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(line, ""), -1) {
			if link := match[1]; !strings.Contains(link, "://") && !resolves(t, page, link) {
				broken = append(broken, link)
			}
		}
	}
	return broken
}

func resolves(t *testing.T, from manualPage, link string) bool {
	file, anchor, hasAnchor := strings.Cut(link, "#")
	path := from.path
	if file != "" {
		path = filepath.Join(filepath.Dir(from.path), file)
	}

	if _, err := os.Stat(path); err != nil {
		return false
	}
	return !hasAnchor || slices.Contains(parsePage(path, testkit.Read(t, path)).anchors(), anchor)
}

var (
	headingLine = regexp.MustCompile(`^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names the page's headings as GitHub does.
func (p manualPage) anchors() (anchors []string) {
	seen := map[string]int{}
	for _, line := range p.prose {
		match := headingLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}

		name := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		name = strings.ReplaceAll(name, " ", "-")
		anchor := name
		if seen[name] > 0 {
			anchor = fmt.Sprintf("%s-%d", name, seen[name])
		}
		seen[name]++
		anchors = append(anchors, anchor)
	}
	return anchors
}

func TestABrokenLinkIsFound(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "other.md"), "## Is `it` up?\n## Is it up\n```sh\n# comment\n```\n")
	text := "# Top\n[a](#top) [b](other.md#is-it-up) [c](other.md#is-it-up-1) `[d](code)`\n" +
		"[e](#bottom) [f](other.md#comment) [g](gone.md)\n"
	path := testkit.Write(t, filepath.Join(dir, "page.md"), text)

	assert.Equal(t, []string{"#bottom", "other.md#comment", "gone.md"}, brokenLinks(t, parsePage(path, text)))
}
