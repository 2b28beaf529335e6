package processor

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
)

// gzippedWithDamage packs lines in three members. The checksum of the one from line first to line last, counted from 0, fails.
func gzippedWithDamage(t *testing.T, text string, first, last int) string {
	lines := strings.SplitAfter(text, "\n")
	var packed bytes.Buffer
	for i, member := range [][]string{lines[:first], lines[first : last+1], lines[last+1:]} {
		w := gzip.NewWriter(&packed)
		fmt.Fprint(w, strings.Join(member, ""))
		require.NoError(t, w.Close())
		if i == 1 {
			packed.Bytes()[packed.Len()-8]++
		}
	}
	return packed.String()
}

// withThreeWindows writes windows from 2.5 s to 12.5 s, from 22.5 s to 32.5 s and from 42.5 s to 52.5 s.
func withThreeWindows(t *testing.T, fs files) string {
	dir := fs.write(t)
	for i := range 3 {
		powerkit.Window{Concurrency: i + 1, From: 2.5 + 20*float64(i), To: 12.5 + 20*float64(i)}.Write(t, dir)
	}
	return dir
}

func (p processed) metricsReasons() (reasons []string) {
	for _, w := range p.Windows {
		reasons = append(reasons, strings.Join(w.MetricsReasons, ","))
	}
	return reasons
}

// warned returns an Input that gathers its warnings.
func warned(dir string) (Input, *strings.Builder) {
	var warnings strings.Builder
	return Input{Dir: dir, Warn: func(message string) { fmt.Fprintln(&warnings, message) }}, &warnings
}

var fiftyTokens = rising(map[string]float64{"vllm:generation_tokens_total": 50})

func TestAFailedChecksumCostsTheWindowsThatItsScrapesBracket(t *testing.T) {
	text := every(60, bodies{"agg-0": fiftyTokens})
	dir := withThreeWindows(t, files{"raw_prometheus.jsonl.gz": gzippedWithDamage(t, text, 14, 22)})

	p := process(t, dir)
	assert.Equal(t, []string{"", "capture_damaged", ""}, p.metricsReasons())
	assert.True(t, p.Windows[1].Valid, "the client's figures stand")
	assert.Contains(t, p.warnings(), "c=2: raw_prometheus.jsonl.gz fails its checksum, so the servers' figures may be wrong: copy the file again")
	assert.NotContains(t, p.warnings(), "breaks off")

	in, warnings := warned(dir)
	_, err := Export(t.Context(), in, Selection{Format: "openmetrics"}, io.Discard)
	require.NoError(t, err)
	assert.Contains(t, warnings.String(), "any value in lines 15 to 23 may be wrong")
}

func TestDamagedExportersGiveNoUtilization(t *testing.T) {
	fs := raw(every(60, bodies{"agg-0": fiftyTokens})).withGPU(t, "agg-0", 60, map[string]float64{"DCGM_FI_DEV_GPU_UTIL": 80})
	fs["raw_dcgm.jsonl.gz"] = gzippedWithDamage(t, fs["raw_dcgm.jsonl"], 25, 30)
	delete(fs, "raw_dcgm.jsonl")
	dir := withThreeWindows(t, fs)

	p := process(t, dir)
	assert.Equal(t, []string{"", "", ""}, p.metricsReasons())
	assert.Equal(t, "80 - 80", shown(p.Windows[0].GPUUtilPct, p.Windows[1].GPUUtilPct, p.Windows[2].GPUUtilPct))
	assert.Contains(t, p.Windows[1].Warnings, "gpu_capture_damaged")

	var flagged []bool
	for _, line := range answer(t, dir, "DCGM_FI_DEV_GPU_UTIL") {
		flagged = append(flagged, strings.HasSuffix(line, " gpu_capture_damaged"))
	}
	assert.Equal(t, []bool{false, true, false}, flagged)

	in, warnings := warned(dir)
	_, err := Power(t.Context(), in)
	require.NoError(t, err)
	assert.Contains(t, warnings.String(), "raw_dcgm.jsonl.gz fails its checksum")
}

func TestBoundsFromDamagedScrapesGiveNoEnergy(t *testing.T) {
	work := stretch{12.5, 32.5}
	text := every(60, bodies{"agg-0": working(generating, work)})

	for _, c := range []struct {
		first, last    int
		reasons, grade string
	}{
		{14, 18, "capture_damaged", "estimated"},
		{36, 38, "bounds_from_damaged_capture", "invalid"},
		{50, 55, "", "estimated"},
	} {
		pkg := powerkit.New(t, 60, []powerkit.GPU{drawing(work)})
		testkit.Write(t, pkg.Path("raw_prometheus.jsonl.gz"), gzippedWithDamage(t, text, c.first, c.last))
		record(t, pkg.LogDir, call{from: 5, to: 40, concurrency: 4, result: generated})

		p := process(t, pkg.Seal().LogDir)
		assert.Equal(t, []string{c.reasons}, p.metricsReasons())
		assert.Equal(t, c.grade, *p.Windows[0].EnergyGrade)

		in, warnings := warned(pkg.LogDir)
		_, err := Power(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, c.grade == "invalid", strings.Contains(warnings.String(), "bounds_from_damaged_capture"))
	}
}

func TestAClockThatGoesBackUnrecordedSpoilsTheWindowsThatItTouches(t *testing.T) {
	var records []string
	for second := range 70 {
		clock := second
		if second >= 30 {
			clock -= 5
		}
		records = append(records, foreignScrape(t, float64(clock), "http://n:1/metrics", "decode", fiftyTokens(second))+"\n")
	}

	p := process(t, withThreeWindows(t, raw(records...)))
	assert.Equal(t, []string{"", "clock_step", ""}, p.metricsReasons())
	assert.False(t, p.Windows[1].Valid)
	assert.Equal(t, "500 500", shown(p.Windows[0].ServerOutputTokens, p.Windows[2].ServerOutputTokens))
}

func TestAWildTimestampSpoilsNoWindow(t *testing.T) {
	text := every(60, bodies{"agg-0": fiftyTokens})
	for wild, leftOut := range map[float64]int64{26: 0, 25: 1, 3: 1, 9027: 1} {
		p := process(t, withThreeWindows(t, raw(strings.Replace(text, fmt.Sprint(ns(27)), fmt.Sprint(ns(wild)), 1))))
		assert.Equal(t, []string{"", "", ""}, p.metricsReasons())
		assert.Equal(t, "500", shown(p.Windows[1].ServerOutputTokens))
		assert.Equal(t, leftOut, p.CorruptRecords)
	}
}

func TestEveryCommandKeepsToTheLimits(t *testing.T) {
	fs := raw(every(60, bodies{"agg-0": fiftyTokens})).withGPU(t, "agg-0", 60, map[string]float64{"a": 1, "b": 2})
	dir := withThreeWindows(t, fs)

	for flag, in := range map[string]Input{"--max-series": {Dir: dir, MaxSeries: 1}, "--max-line": {Dir: dir, MaxLine: 50}} {
		_, err := Process(t.Context(), in, t.TempDir())
		require.ErrorContains(t, err, flag)
		_, err = Export(t.Context(), in, Selection{Format: "arrow"}, io.Discard)
		require.ErrorContains(t, err, flag)
	}

	_, err := Power(t.Context(), Input{Dir: dir, MaxSeries: 1})
	require.ErrorContains(t, err, "--max-series")
}
