package tests

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"srtscope/internal/cli"
	"srtscope/internal/testkit"
)

const commandsIntroduction = `# Commands

This page has every command and flag, in the words of "--help". [Concepts](../concepts.md) explains terms such as target, window
and point. Each program also takes "--version", and has a command "completion" that prints a script for your shell.

A TIME is written as "500ms", "30s" or "1h30m". A SIZE is a number of bytes, as in "4096", "500MB" or "1GiB".
Data goes to standard output, and messages go to standard error.
`

var exitCodes = []struct {
	code    any
	meaning string
}{
	{0, `It did its job, perhaps with warnings. Failed scrapes are recorded, and change no exit code.`},
	{cli.Failed, `It could not do its job, for example because a file cannot be read or written.`},
	{cli.WrongUsage, `The command line is wrong, or so is the description of a job that it names.`},
	{cli.Invalid, `It did its job, and the answer is no: the measurement is invalid, or a check that you asked for has failed.`},
	{"Any", `"srt-capture run" and "window" exit with the status of their COMMAND if that is not 0, whatever else went wrong. ` +
		`As in a shell, 127 means that it was not found, 126 that it may not be run, and 128 + N that signal N killed it.`},
}

const whoExitsInvalid = `
Only these exit with 3:

| Command | If |
|---|---|
| "srt-capture run --require-power", "srt-process --require-power", "srt-process power" | [The power is not valid](../details/windows.md#windows-and-the-power-package) |
| "srt-process --strict", "srt-process power --strict" | There is any warning |
| "srt-process compare --max-regression" | [The gate fails](../details/regressions.md) |
| "srt-process best" | No point meets the limits |
| "srt-process status" | A target is down, or the capture has died |
| "srt-capture targets --probe" | A target does not answer or, with "--power", a GPU cannot be measured |
| "srt-dcgm check" | [A GPU fails the check](../details/exporters.md) |
`

func TestGoldenCommandsPage(t *testing.T) {
	t.Parallel()
	helps := slices.DeleteFunc(helpsOf(t, installedPrograms...), func(h help) bool { return strings.Contains(h.command, " completion") })

	page := testkit.GeneratedFrom("the `--help` of the programs in `cmd`") + testkit.Markdown(commandsIntroduction)
	page += "\n| Command | What it does |\n|---|---|\n"
	for _, h := range helps {
		page += fmt.Sprintf("| [`%s`](#%s) | %s |\n", h.command, strings.ReplaceAll(h.command, " ", "-"), helpProse(purposeOf(h, helps)))
	}

	page += "\n## Exit codes\n\n| Code | Meaning |\n|---|---|\n"
	for _, exit := range exitCodes {
		page += fmt.Sprintf("| %v | %s |\n", exit.code, testkit.Markdown(exit.meaning))
	}
	page += testkit.Markdown(whoExitsInvalid)

	for _, h := range helps {
		page += commandSection(h)
	}
	testkit.Golden(t, testkit.Root("docs", "reference", "commands.md"), page)
}

// purposeOf returns a command's line in the list of its program, or a program's first sentence.
func purposeOf(h help, all []help) string {
	for _, parent := range all {
		for _, listed := range commandLine.FindAllStringSubmatch(parent.section("Commands"), -1) {
			if parent.command+" "+listed[1] == h.command {
				return listed[2]
			}
		}
	}
	sentence, _, _ := strings.Cut(oneLine(h.description), ". ")
	return sentence
}

func commandSection(h help) string {
	text := fmt.Sprintf("\n## %s\n\n%s", h.command, fenced("text", h.section("Usage")))

	for paragraph := range strings.SplitSeq(h.description, "\n\n") {
		prose, list, hasList := strings.Cut(paragraph, "\n  ")
		text += "\n" + helpProse(prose) + "\n"
		if hasList {
			text += "\n" + fenced("text", "  "+list)
		}
	}

	for _, section := range h.sections {
		text += flagTable(section)
	}
	return text + "\n" + fenced("sh", h.section("Examples"))
}

// flagTable leaves out the flags that every program has.
func flagTable(section helpSection) string {
	var rows string
	for _, f := range section.flags() {
		if f.names != "-h, --help" && f.names != "-v, --version" {
			rows += fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace(f.names+" "+f.value), helpProse(cli.Sentence(f.meaning)))
		}
	}

	if rows == "" {
		return ""
	}
	return fmt.Sprintf("\n| %s | Meaning |\n|---|---|\n%s", section.title, rows)
}

// fenced takes lines that the help has indented.
func fenced(language, lines string) string {
	return "```" + language + "\n" + regexp.MustCompile(`(?m)^  `).ReplaceAllString(lines, "") + "\n```\n"
}

// codeInHelp matches text in single quotes, a flag, a variable, and what Markdown would take for markup.
var codeInHelp = regexp.MustCompile(`\B'[^']+'\B|\B--?[a-z][a-z-]*|\$\w+|\*|\w+\[\S+\]`)

func helpProse(text string) string {
	return codeInHelp.ReplaceAllStringFunc(text, func(code string) string { return "`" + strings.Trim(code, "'") + "`" })
}
