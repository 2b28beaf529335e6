package tests

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// TestManual runs the console blocks of each page, as a reader would type them.
// With -v it prints what they really printed. docs/README.md has the conventions.
func TestManual(t *testing.T) {
	t.Parallel()
	followPages(t, func(page manualPage) bool { return !page.needsIntegration() })
}

func followPages(t *testing.T, chosen func(manualPage) bool) {
	for _, page := range manualPages(t) {
		if !page.hasCommands() || !chosen(page) {
			continue
		}
		t.Run(page.name(), func(t *testing.T) {
			t.Parallel()
			for _, fault := range followPage(t, page) {
				t.Errorf("%s:%s", page.path, fault)
			}
		})
	}
}

// followPage runs a page's commands, and returns where they did not do what it shows.
func followPage(t *testing.T, page manualPage) (faults []string) {
	script, commands := pageScript(t, page)
	outputs := strings.Split(runInEmptyDirectory(t, script), endOfCommand+"\n")

	for i, command := range commands {
		t.Logf("\n$ %s\n%s", command.text, outputs[i])
		if i == len(outputs)-1 {
			return append(faults, fmt.Sprintf("%d: the command failed, or did not end", command.line))
		}

		shown := strings.TrimSpace(strings.Join(command.output, "\n"))
		if status := strings.TrimSpace(outputs[i]); command.showsStatus() && status != shown {
			faults = append(faults, fmt.Sprintf("%d: the exit status is %s, not %s", command.line, status, shown))
		}
		if line := firstUnprinted(command.output, outputs[i]); line != "" {
			faults = append(faults, fmt.Sprintf("%d: the command did not print %q", command.line, line))
		}
	}
	return faults
}

func (c shownCommand) showsStatus() bool { return c.text == "echo $?" }

const endOfCommand = "--- the command has ended ---"

// The script stops at a command that fails, unless the page goes on to show its status.
const scriptPrelude = `
must_succeed() { local status=$?; ((status == 0)) || { echo "[exit $status]"; exit; }; }
end_command() { local status=$?; echo '` + endOfCommand + `'; return $status; }
`

// pageScript returns a bash script that writes the page's files and runs its commands.
func pageScript(t *testing.T, page manualPage) (string, []shownCommand) {
	var all []shownCommand
	script := []string{scriptPrelude}

	for _, block := range page.blocks {
		if block.file != "" {
			content := testkit.Write(t, filepath.Join(t.TempDir(), "content"), strings.Join(block.lines, "\n")+"\n")
			script = append(script, fmt.Sprintf("install -D -m 644 '%s' '%s'", content, block.file))
		}
		if block.language != "console" {
			continue
		}

		commands := block.commands(t)
		for i, command := range commands {
			script = append(script, command.text)
			if i+1 == len(commands) || !commands[i+1].showsStatus() {
				script = append(script, "must_succeed")
			}
			script = append(script, "end_command")
		}
		all = append(all, commands...)
	}
	return strings.Join(script, "\n") + "\n", all
}

// runInEmptyDirectory runs a script beside a copy of examples/, and returns all that it printed.
func runInEmptyDirectory(t *testing.T, script string) string {
	dir, scratch := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(testkit.Root("examples"))))

	// A pipe would stay open for as long as anything that the script left in the background.
	output, err := os.Create(filepath.Join(scratch, "output"))
	require.NoError(t, err)
	defer output.Close()

	// A page whose server cannot pick a port takes this one.
	_, port, err := net.SplitHostPort(freeAddress(t))
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", testkit.Write(t, filepath.Join(scratch, "page.sh"), script))
	bash.Dir = dir
	bash.Env = []string{"PATH=" + plainPath, "HOME=" + scratch, "TMPDIR=" + scratch, "TZ=UTC", "LANG=C.UTF-8", "PORT=" + port}
	bash.Stdout, bash.Stderr = output, output
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	require.NoError(t, bash.Start())
	_ = bash.Wait() // the output tells how far it came
	_ = syscall.Kill(-bash.Process.Pid, syscall.SIGKILL)
	return testkit.Read(t, output.Name())
}

func TestAPageThatIsUntrueFails(t *testing.T) {
	t.Parallel()
	for block, faults := range map[string][]string{
		"$ name=a.txt\n$ cat $name >&2\nhello": nil,
		"$ (exit 3)\n$ echo $?\n3":             nil,
		"$ (exit 3)\n$ echo $?\n2":             {"7: the exit status is 3, not 2"},
		"$ false\n$ true":                      {"6: the command failed, or did not end"},
		"$ echo a\n$ echo b\na":                {`7: the command did not print "a"`},
	} {
		page := parsePage("page.md", "<!-- file: a.txt -->\n```\nhello\n```\n```console\n"+block+"\n```\n")
		assert.Equal(t, faults, followPage(t, page), block)
	}
}

// A reader takes a prompt for a command that works, so none may stand where it is not run.
func TestManualHasPromptsOnlyInConsoleBlocks(t *testing.T) {
	t.Parallel()
	for _, page := range manualPages(t) {
		t.Run(page.name(), func(t *testing.T) {
			for _, block := range page.blocks {
				hasPrompt := slices.ContainsFunc(block.lines, func(line string) bool { return strings.HasPrefix(line, "$ ") })
				assert.False(t, hasPrompt && block.language != "console", "%s:%d: make it a console block", page.path, block.line)
			}
		})
	}
}
