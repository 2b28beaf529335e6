package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/cli"
)

func TestManyInvalidRunsGetALineEachUpToALimit(t *testing.T) {
	var whys []string
	for run := range 25 {
		whys = append(whys, fmt.Sprintf("--strict: run-%d has 1 warning", run))
	}

	var stderr strings.Builder
	cmd := &cobra.Command{Use: "srt-process", RunE: func(*cobra.Command, []string) error { return invalidError(whys, 30) }}
	cmd.SetArgs([]string{})
	cmd.SetErr(&stderr)
	assert.Equal(t, cli.Invalid, cli.Execute(t.Context(), cmd))

	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	require.Len(t, lines, 22)
	assert.Equal(t, "srt-process: 25 of 30 runs do not pass:", lines[0])
	assert.Equal(t, "  --strict: run-19 has 1 warning", lines[20])
	assert.Equal(t, "  and 5 more: see --json", lines[21])
}
