package capture

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (o outcome) stepped(from, to float64) bool { return o.Stepped(ns(from), ns(to)) != nil }

// rounds returns a scrape of each endpoint at each second, a millisecond apart and the last first.
func rounds(endpoints int, seconds ...float64) []string {
	var lines []string
	for _, second := range seconds {
		for e := range endpoints {
			lines = append(lines, recordAt(second-float64(e)/1000, fmt.Sprint(e), fmt.Sprintf(`a %d\n`, len(lines))))
		}
	}
	return lines
}

func TestAClockThatGoesBackIsAStep(t *testing.T) {
	for _, endpoints := range []int{1, 5} {
		for _, backS := range []float64{1.5, 2, 20, 3600} {
			seconds := span(0, 59)
			for i := 40; i < len(seconds); i++ {
				seconds[i] -= backS
			}
			o := files{gzipName: gzipped(t, strings.Join(rounds(endpoints, seconds...), ""))}.read(t)

			assert.Equal(t, span(0, 60*endpoints-1), o.values)
			assert.Equal(t, fmt.Sprintf("%s: the timestamps go back by about %.1f s at line %d: let NTP slew the clock, and not step it",
				gzipName, backS, 40*endpoints+1), o.warnings)

			// It stepped between the seconds 39 and 40.
			assert.False(t, o.stepped(-9999, 38.9-backS))
			assert.True(t, o.stepped(-9999, 39.1-backS))
			assert.True(t, o.stepped(39.9, 9999))
			assert.False(t, o.stepped(40.1, 9999))
		}
	}
}

func TestAStepThatTheSidecarRecordedKeepsItsBounds(t *testing.T) {
	lines := numbered(0, 0, 10, 20, 30, 15, 25, 35)
	recorded := fmt.Sprintf(`{"stopped_ns":1,"clock_steps":[{"before_ns":%d,"after_ns":%d,"step_s":-25}]}`, ns(32), ns(8))
	o := files{plainName: lines, "capture.json": recorded}.read(t)
	assert.True(t, o.stepped(32, 50))
	assert.False(t, o.stepped(34, 50))
	assert.Empty(t, o.warnings)

	assert.True(t, files{plainName: lines, "capture.json": "{}"}.read(t).stepped(34, 50), "it was killed before it noted the step")
}

func TestDisorderThatIsNoStep(t *testing.T) {
	other := func(lines string) string { return strings.ReplaceAll(lines, `"u"`, `"v"`) }
	var skewed string
	for second := range 10 {
		skewed += steady(second, second) + other(steady(second+30, second+30))
	}

	for name, fs := range map[string]files{
		"one endpoint after the other": {plainName: steady(0, 30) + other(steady(0, 30))},
		"endpoints that are skewed":    {plainName: skewed},
		"segments that overlap":        {plainName: steady(0, 20), "raw_prometheus.2.jsonl": steady(10, 30)},
		"gaps":                         {plainName: numbered(0, 0, 100, 101, 102, 90_000, 90_001, 90_002, 90_300)},
		"slow answers":                 {plainName: numbered(0, 0, 1, 2, 3.99, 4.01, 5, 9.5, 10, 11)},
		"a last answer that was due":   {plainName: steady(0, 9) + strings.Replace(steady(5000, 5000), "{", fmt.Sprintf(`{"scheduled_ns":%d,`, ns(5000)), 1)},
	} {
		o := fs.read(t)
		assert.False(t, o.stepped(0, 100_000), name)
		assert.Empty(t, o.warnings, name)
	}
}

func TestAWildTimestampCostsItsRecordAlone(t *testing.T) {
	const seconds = 8
	for _, endpoints := range []int{1, 3} {
		lines := rounds(endpoints, span(0, seconds-1)...)
		for at := range lines {
			round := at / endpoints
			offsS := []float64{1000, -1000, 1e9, -1e9}
			if round > 0 && round < seconds-1 {
				offsS = append(offsS, 2, -2, 10, -10)
			}

			for _, offS := range offsS {
				changed := slices.Clone(lines)
				changed[at] = rounds(endpoints, float64(round)+offS)[at%endpoints]
				o := files{plainName: strings.Join(changed, "")}.read(t)

				where := fmt.Sprintf("%d endpoints, line %d, %+g s", endpoints, at+1, offS)
				require.Equal(t, slices.Delete(span(0, len(lines)-1), at, at+1), o.values, where)
				require.False(t, o.stepped(-2000, 2000), where)
				require.Contains(t, o.warnings, fmt.Sprintf("1 record whose timestamp is out of line was left out; it is line %d", at+1))
			}
		}
	}
}

func TestARecordThatRepeatsTheLastTimestampIsKept(t *testing.T) {
	o := files{plainName: numbered(0, 0, 1, 2, 2, 2, 3)}.read(t)
	assert.Equal(t, span(0, 5), o.values)
	assert.Empty(t, o.warnings)
}

func TestAnEarlierLineThatIsRepeatedCountsOnce(t *testing.T) {
	for _, again := range []int{0, 8} {
		o := files{zstdName: zstded(t, steady(0, 9)+steady(again, again)+steady(10, 19))}.read(t)
		assert.Equal(t, span(0, 19), o.values)
		assert.EqualValues(t, 1, o.leftOut)
		assert.False(t, o.stepped(0, 19))
	}
}

func TestAWildTimestampHidesNoOtherSegment(t *testing.T) {
	const second = "raw_prometheus.2.jsonl"
	wild := func(second float64) string { return numbered(-1, second) }
	for name, fs := range map[string]files{
		"first of the first":  {plainName: wild(1e6) + steady(0, 9), second: steady(10, 19)},
		"inside the first":    {plainName: steady(0, 4) + wild(1e6) + steady(5, 9), second: steady(10, 19)},
		"last of the first":   {plainName: steady(0, 9) + wild(1e6), second: steady(10, 19)},
		"first of the second": {plainName: steady(0, 9), second: wild(-1e6) + steady(10, 19)},
	} {
		assert.Equal(t, span(0, 19), fs.read(t).values, name)
	}
}

func TestASteadyCaptureIsReadOnce(t *testing.T) {
	const endpoints = 4
	lines := rounds(endpoints, span(0, 99)...)
	lines = slices.Delete(lines, 50*endpoints+1, 50*endpoints+2) // one scrape failed

	r := files{plainName: strings.Join(lines, "")}.open(t, 0).NewReader(Options{})
	require.NoError(t, r.Scan(t.Context(), func(*Scrape) error { return nil }))
	assert.LessOrEqual(t, r.merger.all[0].clock.scout.records.lines.number, 5*endpoints)
}
