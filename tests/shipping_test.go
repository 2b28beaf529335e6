//go:build integration

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestIntegrationShippedProgramsWorkWithTheSourcesGone(t *testing.T) {
	clone, prefix, dist := t.TempDir(), t.TempDir(), t.TempDir()
	run(t, "git", "clone", "--quiet", "file://"+testkit.Root(), clone)
	commit := strings.TrimSpace(run(t, "git", "-C", clone, "rev-parse", "HEAD"))
	run(t, "make", "-C", clone, "install", "PREFIX="+prefix)
	build := exec.CommandContext(t.Context(), "make", "-C", clone, "dist", "DIST="+dist) // from a cold cache, longer than patience
	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))
	require.NoError(t, os.Rename(filepath.Join(clone, "examples"), filepath.Join(prefix, "examples")))
	require.NoError(t, os.RemoveAll(clone))

	run(t, "sh", "-ec", `cd "$0"; sha256sum --check SHA256SUMS; for archive in *.tar.gz; do tar xzf "$archive"; done`, dist)
	unpacked := testkit.Glob(t, dist, "*-linux-"+runtime.GOARCH)[0]
	assert.Len(t, testkit.Glob(t, unpacked, "completions", "*"), 9)
	assert.Regexp(t, "(?s)uPlot.*go-dcgm.*parquet-go", testkit.Read(t, unpacked, "THIRD_PARTY_NOTICES.txt"))
	for _, program := range testkit.Glob(t, dist, "*-linux-arm64", "bin", "*") {
		assert.Contains(t, run(t, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program, "--version"), commit)
	}

	t.Run("the archive's manual", func(t *testing.T) { assertLinksResolveIn(t, unpacked) })

	for name, root := range map[string]string{"from a clone": prefix, "from the archive": unpacked} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertMeasuresPower(t, root, commit)
			assertChoosesALlamaConfiguration(t, root)
		})
	}
}

// installedIn starts a command line that finds srtscope's programs only in root, and others in the folders of more.
func installedIn(root string, more ...string) []string {
	path := slices.Concat([]string{filepath.Join(root, "bin")}, more, []string{"/usr/bin", "/bin"})
	return []string{"env", "-C", "/", "PATH=" + strings.Join(path, ":")}
}

func assertLinksResolveIn(t *testing.T, root string) {
	paths := slices.Concat(
		[]string{filepath.Join(root, "README.md")},
		testkit.Glob(t, root, "*", "*.md"),
		testkit.Glob(t, root, "docs", "*", "*.md"),
	)
	for _, path := range paths {
		assert.Empty(t, brokenLinks(t, parsePage(path, testkit.Read(t, path))), "%s links to what scripts/dist.sh leaves out", path)
	}
}

func assertMeasuresPower(t *testing.T, root, commit string) {
	dir := t.TempDir()
	assert.Contains(t, run(t, append(installedIn(root), "srt-dcgm", "--version")...), commit)

	run(t, append(installedIn(root), powerRun(t, dir, required, twoNodes(t, 0), sweep(t, dir, "1:1"))...)...)
	run(t, append(installedIn(root), "srt-process", dir, "--require-power")...)
	assert.Contains(t, testkit.Read(t, dir, "power", "manifest.json"), `"producer_git_commit": "`+commit)
	assert.Contains(t, testkit.Read(t, dir, "processed", "report.html"), "uPlot")
}
