package tests

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The sh blocks need a GPU, a cluster or a server, so they are held against the programs' help.
func TestManualNamesOnlyFlagsThatExist(t *testing.T) {
	t.Parallel()
	help := helpTexts{}
	for _, page := range manualPages(t) {
		t.Run(page.name(), func(t *testing.T) {
			for _, block := range page.blocks {
				if block.language == "sh" {
					assert.Empty(t, help.unknownIn(t, strings.Join(block.lines, "\n")), "%s:%d", page.path, block.line)
				}
			}
		})
	}
}

// helpTexts holds the help of each command that has been asked for it.
type helpTexts map[string]string

func (h helpTexts) of(t *testing.T, command string) string {
	if h[command] == "" {
		h[command] = run(t, append(strings.Fields(command), "--help")...)
	}
	return h[command]
}

var (
	shellComment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	endOfCall    = regexp.MustCompile(`\n|\s--\s|\s\||&|;|\$\(`)
	flagWord     = regexp.MustCompile(`^--?[a-z][\w-]*`)
	programWord  = regexp.MustCompile(`^srt-(capture|process|dcgm|sim)$`)
)

// unknownIn lists the commands and flags of this project's programs that a script names, and their help does not.
func (h helpTexts) unknownIn(t *testing.T, script string) (unknown []string) {
	script = shellComment.ReplaceAllString(script, "")
	script = strings.ReplaceAll(script, "\\\n", " ")

	for _, call := range endOfCall.Split(script, -1) {
		words := strings.Fields(strings.NewReplacer(`'`, "", `"`, "").Replace(call))
		at := slices.IndexFunc(words, func(word string) bool { return programWord.MatchString(path.Base(word)) })
		if at >= 0 && at+1 < len(words) {
			unknown = append(unknown, h.unknownInCall(t, path.Base(words[at]), words[at+1:])...)
		}
	}
	return unknown
}

func (h helpTexts) unknownInCall(t *testing.T, program string, args []string) (unknown []string) {
	command := program
	switch {
	case flagWord.MatchString(args[0]):
	case strings.Contains(h.of(t, program), "\n  "+args[0]+" "):
		command += " " + args[0]
	case program != "srt-process": // which also takes directories
		return []string{program + " " + args[0]}
	}

	for _, arg := range args {
		flag := flagWord.FindString(arg)
		if flag == "" {
			continue
		}
		if !regexp.MustCompile(`(?m)^ +(-\w, )?` + flag + `[ ,]`).MatchString(h.of(t, command)) {
			unknown = append(unknown, command+" "+flag)
		}
	}
	return unknown
}

func TestAFlagThatDoesNotExistIsFound(t *testing.T) {
	t.Parallel()
	const script = `srun --overlap srt-dcgm &   # not --this
srt-capture run --log-dir logs \
  --log=x -- sh -c 'srt-capture window --result r --slo 1 -- client --model m'
srt-capture record
bin/srt-process logs --strict -z | tail -n 1
srt-process report logs -o page.html`

	assert.Equal(t, []string{"srt-capture run --log", "srt-capture window --slo", "srt-capture record", "srt-process -z"},
		helpTexts{}.unknownIn(t, script))
}
