package tests

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// manualPage is a Markdown file, split into its fenced blocks and the rest.
type manualPage struct {
	path   string
	prose  []string
	blocks []fencedBlock
}

type fencedBlock struct {
	language string
	file     string // from a comment "<!-- file: NAME -->" before the block
	line     int    // of the opening fence
	lines    []string
}

// shownCommand is a command of a console block, and the output that the page shows for it.
type shownCommand struct {
	line   int
	text   string
	output []string
}

func manualPages(t *testing.T) (pages []manualPage) {
	paths := slices.Concat(
		[]string{testkit.Root("README.md")},
		testkit.Glob(t, testkit.Root("docs"), "*.md"),
		testkit.Glob(t, testkit.Root("docs"), "*", "*.md"),
		testkit.Glob(t, testkit.Root("examples"), "*.md"),
	)
	for _, path := range paths {
		pages = append(pages, parsePage(path, testkit.Read(t, path)))
	}
	return pages
}

var fileComment = regexp.MustCompile(`^<!-- file: (\S+) -->$`)

func parsePage(path, text string) manualPage {
	page := manualPage{path: path}
	var open *fencedBlock
	var file, indent string

	for i, line := range strings.Split(text, "\n") {
		trimmed := strings.TrimSpace(line)
		language, isFence := strings.CutPrefix(trimmed, "```")

		switch {
		case open != nil && trimmed == "```":
			page.blocks = append(page.blocks, *open)
			open = nil
		case open != nil:
			open.lines = append(open.lines, strings.TrimPrefix(line, indent))
		case isFence:
			open = &fencedBlock{language: language, file: file, line: i + 1}
			indent, _, _ = strings.Cut(line, "```")
			file = ""
		case trimmed != "":
			page.prose = append(page.prose, line)
			file = ""
			if match := fileComment.FindStringSubmatch(trimmed); match != nil {
				file = match[1]
			}
		}
	}
	return page
}

func (p manualPage) name() string {
	return strings.TrimSuffix(filepath.Base(p.path), ".md")
}

func (p manualPage) needsIntegration() bool {
	return slices.Contains(p.prose, "<!-- needs: integration -->")
}

func (p manualPage) hasCommands() bool {
	return slices.ContainsFunc(p.blocks, func(b fencedBlock) bool { return b.language == "console" })
}

// commands splits a console block at its prompts.
func (b fencedBlock) commands(t *testing.T) (commands []shownCommand) {
	for i := 0; i < len(b.lines); i++ {
		text, isCommand := strings.CutPrefix(b.lines[i], "$ ")
		if !isCommand {
			require.NotEmpty(t, commands, "line %d: a console block starts with a command", b.line)
			last := &commands[len(commands)-1]
			last.output = append(last.output, b.lines[i])
			continue
		}

		line := b.line + 1 + i
		for !isWholeCommand(text) {
			i++
			require.Less(t, i, len(b.lines), "line %d: the command never ends, or bash cannot parse it", line)
			text += "\n" + b.lines[i]
		}
		commands = append(commands, shownCommand{line: line, text: text})
	}
	return commands
}

// isWholeCommand asks bash, which complains of an open quote, loop or here-document.
func isWholeCommand(text string) bool {
	if strings.HasSuffix(text, `\`) {
		return false
	}
	complaint, err := exec.Command("bash", "-n", "-c", text).CombinedOutput()
	return err == nil && len(complaint) == 0
}

func TestAConsoleBlockIsSplitIntoCommandsAndOutput(t *testing.T) {
	t.Parallel()
	page := parsePage("page.md", strings.Join([]string{
		"<!-- file: a.txt -->", "```text", "a", "```",
		"```console",
		`$ echo one \`, "  two", "one two",
		"$ sh -c '", "  true'",
		"$ cat <<END", "$ text", "END", "...",
		"```",
	}, "\n"))

	require.Len(t, page.blocks, 2)
	assert.Equal(t, fencedBlock{language: "text", file: "a.txt", line: 2, lines: []string{"a"}}, page.blocks[0])
	assert.Empty(t, page.blocks[1].file)
	assert.Equal(t, []shownCommand{
		{line: 6, text: "echo one \\\n  two", output: []string{"one two"}},
		{line: 9, text: "sh -c '\n  true'"},
		{line: 11, text: "cat <<END\n$ text\nEND", output: []string{"..."}},
	}, page.blocks[1].commands(t))
}
