//go:build integration

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	require.NoError(t, os.RemoveAll(clone))

	run(t, "sh", "-ec", `cd "$0"; sha256sum --check SHA256SUMS; for archive in *.tar.gz; do tar xzf "$archive"; done`, dist)
	unpacked := testkit.Glob(t, dist, "*-linux-"+runtime.GOARCH)[0]
	assert.Len(t, testkit.Glob(t, unpacked, "completions", "*"), 9)
	assert.Regexp(t, "(?s)uPlot.*go-dcgm.*parquet-go", testkit.Read(t, unpacked, "THIRD_PARTY_NOTICES.txt"))
	for _, program := range testkit.Glob(t, dist, "*-linux-arm64", "bin", "*") {
		assert.Contains(t, run(t, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program, "--version"), commit)
	}

	for _, root := range []string{prefix, unpacked} {
		dir, installed := t.TempDir(), []string{"env", "-C", "/", "PATH=" + filepath.Join(root, "bin") + ":/usr/bin:/bin"}
		assert.Contains(t, run(t, append(installed, "srt-dcgm", "--version")...), commit)
		run(t, append(installed, powerRun(t, dir, required, twoNodes(t, 0), sweep(t, dir, "1:1"))...)...)
		run(t, append(installed, "srt-process", dir, "--require-power")...)
		assert.Contains(t, testkit.Read(t, dir, "power", "manifest.json"), `"producer_git_commit": "`+commit)
		assert.Contains(t, testkit.Read(t, dir, "processed", "report.html"), "uPlot")
	}
}
