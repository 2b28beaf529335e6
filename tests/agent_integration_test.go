//go:build integration

package tests

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestIntegrationAgentOnArm64(t *testing.T) {
	const compiler = "aarch64-linux-gnu-gcc"
	bin := t.TempDir()
	run(t, "make", "-C", testkit.Root(), "BIN="+bin, "GOARCH=arm64", "CC="+compiler, "agent")
	eachSource(t, func(t *testing.T, source string) {
		n := newNode(t, compiler, nil, source)
		n.command = []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", "LD_LIBRARY_PATH=" + n.dir, filepath.Join(bin, "srt-dcgm")}
		requireTrueEnergy(t, n, source)
	})
}

func TestIntegrationPromtoolParsesTheAgentsBody(t *testing.T) {
	_, body := node(t, "dcgm").serve().get("/metrics")
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = strings.NewReader(body)
	output, _ := check.CombinedOutput()
	require.NotNil(t, check.ProcessState, "promtool is missing")
	// Status 3 is advice on style. The names are dcgm-exporter's, so it cannot be taken.
	assert.Equal(t, 3, check.ProcessState.ExitCode(), string(output))
	for line := range strings.Lines(string(output)) {
		assert.Regexp(t, `snake_case|_total|abbreviated units`, line)
	}
}
