//go:build bench

package tests

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// cost is what a program took, by GNU time: a child of this large process would inherit its peak memory.
type cost struct{ wallS, cpuS, peakMB float64 }

func startTimed(b *testing.B, args ...string) (wait func() cost) {
	path := filepath.Join(b.TempDir(), "cost")
	p := start(b, append([]string{"/usr/bin/time", "-o", path, "-f", "%e %U %S %M"}, args...)...)
	return func() (c cost) {
		p.exits(0)
		var systemS float64
		_, err := fmt.Sscan(testkit.Read(b, path), &c.wallS, &c.cpuS, &systemS, &c.peakMB)
		require.NoError(b, err)
		return cost{c.wallS, c.cpuS + systemS, c.peakMB * 1024 / 1e6}
	}
}

func timed(b *testing.B, args ...string) cost { return startTimed(b, args...)() }

// inTurns runs commands in turn, five times, and returns the median cost of each.
func inTurns(b *testing.B, commands ...[]string) []cost {
	runs := make([][]cost, len(commands))
	for range 5 {
		for i, command := range commands {
			runs[i] = append(runs[i], timed(b, command...))
		}
	}
	return medians(runs)
}

func medians(runs [][]cost) (middles []cost) {
	for _, costs := range runs {
		middles = append(middles, cost{
			wallS:  median(costs, func(c cost) float64 { return c.wallS }),
			cpuS:   median(costs, func(c cost) float64 { return c.cpuS }),
			peakMB: median(costs, func(c cost) float64 { return c.peakMB }),
		})
	}
	return middles
}

func median(costs []cost, measure func(cost) float64) float64 {
	sorted := slices.SortedFunc(slices.Values(costs), func(x, y cost) int { return cmp.Compare(measure(x), measure(y)) })
	return measure(sorted[len(sorted)/2])
}

// forSeconds wraps a server, so that it ends well.
func forSeconds(seconds int, args ...string) []string {
	return append([]string{"timeout", "--preserve-status", fmt.Sprint(seconds)}, args...)
}

func heading(title string) {
	fmt.Printf("\n%s\n\n| Measure | Target | Measured | | From |\n|---|---|---|---|---|\n", title)
}

// row prints a measure against a target such as "<= 1.25", and fails the benchmark if it is missed.
func row(b *testing.B, measure, target string, value float64, from string, args ...any) {
	b.Helper()
	var relation string
	var limit float64
	_, err := fmt.Sscan(target, &relation, &limit)
	require.NoError(b, err)

	verdict := "met"
	if met := (relation == "<=" && value <= limit) || (relation == ">=" && value >= limit); !met {
		verdict = "MISSED"
		b.Errorf("%s: %.3g misses the target, %s", measure, value, target)
	}
	fmt.Printf("| %s | %s | %.3g | %s | %s |\n", measure, target, value, verdict, fmt.Sprintf(from, args...))
}

func megabytes(b *testing.B, pattern ...string) (total float64) {
	for _, path := range testkit.Glob(b, pattern...) {
		info, err := os.Stat(path)
		require.NoError(b, err)
		total += float64(info.Size()) / 1e6
	}
	return total
}
