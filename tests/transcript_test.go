package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// release returns a path among the files that the first release wrote.
func release(elements ...string) string {
	return filepath.Join(append([]string{testkit.Root("testdata", "511a7d8")}, elements...)...)
}

// transcript is shell commands and what they printed, for a golden file.
type transcript struct {
	t    *testing.T
	dir  string // where the commands run
	env  []string
	text strings.Builder
}

func newTranscript(t *testing.T) *transcript {
	env := []string{"-u", "CONC_LIST", "-u", "CONC", "-u", "SLURM_JOB_ID", "TZ=UTC"}
	return &transcript{t: t, dir: t.TempDir(), env: env}
}

// copyIn copies a folder to where the commands run.
func (s *transcript) copyIn(name, from string) {
	require.NoError(s.t, os.CopyFS(filepath.Join(s.dir, name), os.DirFS(from)))
}

// run records a command, its output and, unless it is 0, its exit status.
func (s *transcript) run(command string) {
	args := append([]string{"env", "-C", s.dir}, s.env...)
	p := start(s.t, append(args, "sh", "-c", command)...)
	_ = p.Wait()

	fmt.Fprintf(&s.text, "$ %s\n%s", command, p.stdout.String())
	for line := range strings.Lines(p.stderr.String()) {
		s.text.WriteString("[stderr] " + line)
	}
	if status := p.ProcessState.ExitCode(); status != 0 {
		fmt.Fprintf(&s.text, "[exit %d]\n", status)
	}
	s.text.WriteString("\n")
}

// mask replaces what differs from one run to the next.
func (s *transcript) mask(pattern, replacement string) {
	masked := regexp.MustCompile(pattern).ReplaceAllString(s.text.String(), replacement)
	s.text.Reset()
	s.text.WriteString(masked)
}

// check compares the transcript with its golden file.
func (s *transcript) check(name string) {
	s.mask(`time=\S+ level=`, "level=")
	s.mask(`"(version|commit)": "[^"]*"`, `"$1": "…"`)
	golden(s.t, name, s.text.String())
}

var longFraction = regexp.MustCompile(`\d+\.\d{7,}(e[-+]?\d+)?`)

// golden compares text with a file in testdata/golden. Long fractions are cut to 12
// digits, since the last ones depend on whether the processor fuses multiplying and adding.
func golden(t *testing.T, name, text string) {
	t.Helper()
	text = longFraction.ReplaceAllStringFunc(text, func(number string) string {
		value, err := strconv.ParseFloat(number, 64)
		require.NoError(t, err)
		return strconv.FormatFloat(value, 'g', 12, 64)
	})
	testkit.Golden(t, testkit.Root("testdata", "golden", name), text)
}
