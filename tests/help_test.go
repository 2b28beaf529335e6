package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/cli"
)

var (
	installedPrograms = []string{"srt-capture", "srt-process", "srt-dcgm"}
	allPrograms       = append([]string{"srt-sim"}, installedPrograms...)
)

// help is what a command prints for --help, in its parts.
type help struct {
	command     string // such as "srt-capture run"
	text        string
	description string
	sections    []helpSection // from "Usage" on
}

type helpSection struct{ title, body string }

type helpFlag struct {
	names   string // such as "-o, --output"
	value   string // such as "FILE"; a switch has none
	meaning string
}

var (
	sectionTitle = regexp.MustCompile(`(?m)^(\S.*):\n`)
	commandLine  = regexp.MustCompile(`(?m)^  (\S+) +(.+)$`)
	// flagLines matches a flag, with the lines onto which its meaning is wrapped.
	flagLines = regexp.MustCompile(`(?m)^ {2,6}((?:-\w, )?--[\w-]+)(?: (\S+))?  +(.*(?:\n {7,}.*)*)`)
)

// helpsOf returns the help of each command, followed by those of the commands that it lists.
func helpsOf(t *testing.T, commands ...string) (helps []help) {
	for _, command := range commands {
		h := parseHelp(t, command, run(t, append(strings.Fields(command), "--help")...))
		helps = append(helps, h)

		for _, listed := range commandLine.FindAllStringSubmatch(h.section("Commands"), -1) {
			helps = append(helps, helpsOf(t, command+" "+listed[1])...)
		}
	}
	return helps
}

func parseHelp(t *testing.T, command, text string) help {
	usage := strings.Index(text, "\nUsage:\n")
	require.Positive(t, usage, "%s has no description or no usage", command)
	h := help{command: command, text: text, description: strings.TrimSpace(text[:usage])}

	bodies := sectionTitle.Split(text[usage:], -1)[1:]
	for i, title := range sectionTitle.FindAllStringSubmatch(text[usage:], -1) {
		h.sections = append(h.sections, helpSection{title[1], strings.TrimRight(bodies[i], "\n")})
	}
	return h
}

// section returns "" if there is none of that title.
func (h help) section(title string) string {
	for _, s := range h.sections {
		if s.title == title {
			return s.body
		}
	}
	return ""
}

func (h help) flags() (flags []helpFlag) {
	for _, s := range h.sections {
		flags = append(flags, s.flags()...)
	}
	return flags
}

func (s helpSection) flags() (flags []helpFlag) {
	if !strings.HasPrefix(s.title, "Flags") {
		return nil
	}
	for _, match := range flagLines.FindAllStringSubmatch(s.body, -1) {
		flags = append(flags, helpFlag{names: match[1], value: match[2], meaning: oneLine(match[3])})
	}
	return flags
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestEveryHelpEndsInExamplesThatParse(t *testing.T) {
	t.Parallel()
	commands := slices.Clone(allPrograms)
	for _, program := range allPrograms {
		commands = append(commands, program+" help") // no help lists it
	}

	for _, h := range helpsOf(t, commands...) {
		t.Run(h.command, func(t *testing.T) {
			for line := range strings.SplitSeq(h.text, "\n") {
				assert.LessOrEqual(t, utf8.RuneCountInString(line), cli.Width, line)
			}

			last := h.sections[len(h.sections)-1]
			require.Equal(t, "Examples", last.title)
			examples := strings.Split(last.body, "\n\n")
			assert.GreaterOrEqual(t, len(examples), 2)
			assert.LessOrEqual(t, len(examples), 4)

			for _, example := range examples {
				assert.Regexp(t, `^  # [A-Z].*(\n  +[^# ].*)+$`, example, "expected a line of comment, and then the command")
				assert.Contains(t, example, h.command)
				for _, call := range callsIn(t, example) {
					run(t, append(call, "--help")...) // a wrong flag or value is refused before the help is shown
				}
			}
		})
	}
}

func TestAWrongExampleWouldBeNoticed(t *testing.T) {
	t.Parallel()
	calls := callsIn(t, `srun srt-capture run --interval soon -- sh -c 'srt-process logs --tags "a b"' | cat &`)
	require.Equal(t, [][]string{{"srt-capture", "run", "--interval", "soon"}, {"srt-process", "logs", "--tags", "a b"}}, calls)

	for _, call := range calls {
		start(t, append(call, "--help")...).exits(cli.WrongUsage)
	}
}

// printCommands lets bash split a script into commands and words. It finds no program, and so runs none.
const printCommands = `exec 3>&1; PATH=/nonexistent
command_not_found_handle() { local IFS=$'\t'; printf '%s\n' "$*" >&3; }
source() { :; }
eval "$0"; wait`

// callsIn returns the arguments of each call of one of our programs in a script, up to any "--".
func callsIn(t *testing.T, script string) (calls [][]string) {
	home := t.TempDir()
	commands := run(t, "env", "-C", home, "HOME="+home, "bash", "-c", printCommands, script)

	for command := range strings.SplitSeq(commands, "\n") {
		words := strings.Split(command, "\t")
		for i, word := range words {
			switch {
			case slices.Contains(allPrograms, word):
				calls = append(calls, beforeDashes(words[i:]))
			case i > 1 && words[i-2] == "sh": // the script of `sh -c`
				calls = append(calls, callsIn(t, word)...)
			}
		}
	}
	return calls
}

func beforeDashes(words []string) []string {
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	return slices.Clone(words)
}
