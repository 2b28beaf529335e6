//go:build corpus

package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// trueRun is an item of a recorded run's truth.json: one run of a client, as measured from inside it.
type trueRun struct {
	EndUnix      float64 `json:"end_unix"`
	Joules       float64 `json:"joules"`
	Completed    float64 `json:"completed"`
	Failed       float64 `json:"failed"`
	OutputTokens float64 `json:"output_tokens"`
}

// copyRecordedRun returns a copy of a log directory in runs/, and the flags that it needs.
func copyRecordedRun(t *testing.T, name string) (dir string, flags []string) {
	dir = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.CopyFS(dir, os.DirFS(testkit.Corpus(t, "runs", name))))

	flags = []string{"--timezone", "UTC"}
	if name == "vllm-sweep" { // it has no windows of its own
		flags = append(flags, "--result", "results/*/*/run=*.json")
	}
	return dir, flags
}

func eachRecordedRun(t *testing.T, test func(t *testing.T, name string, truth []trueRun)) {
	for _, path := range testkit.Glob(t, testkit.Corpus(t, "runs"), "*", "truth.json") {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			test(t, name, testkit.Decode[[]trueRun](t, testkit.Read(t, path)))
		})
	}
}

func TestCorpusEveryClientRunIsOneWindowThatHoldsTheTruth(t *testing.T) {
	eachRecordedRun(t, func(t *testing.T, name string, truth []trueRun) {
		dir, flags := copyRecordedRun(t, name)
		windows := windowsByStart(t, process(t, dir, flags...))
		require.Len(t, windows, len(truth))

		for i, w := range windows {
			want := truth[i]
			assert.Equal(t, &want.Completed, w.ClientRequests, w.Name)
			assert.Equal(t, &want.OutputTokens, w.ClientOutputTokens, w.Name)
			if name == "sglang-client" && i == 0 { // without --output-details, that client counts no failures
				assert.Nil(t, w.ClientFailedRequests, w.Name)
			} else {
				assert.Equal(t, &want.Failed, w.ClientFailedRequests, w.Name)
			}

			assert.Equal(t, want.Failed == 0, w.Valid, w.Name)
			if want.Failed == 0 {
				assertEstimateHolds(t, dir, w, want.EndUnix, want.Joules)
			} else {
				assert.Equal(t, new("invalid"), w.EnergyGrade, w.Name)
			}
		}
	})
}

// A client sends one test request just before its run, which the servers cannot tell from the others.
func TestCorpusTheServersCountWhatTheClientSent(t *testing.T) {
	checked := 0
	eachRecordedRun(t, func(t *testing.T, name string, truth []trueRun) {
		dir, flags := copyRecordedRun(t, name)
		windows := windowsByStart(t, process(t, dir, flags...))

		for i, w := range windows {
			if !w.MetricsValid || truth[i].Failed > 0 {
				continue
			}
			checked++

			assert.InDelta(t, truth[i].Completed, *w.ServerRequests, 1+1e-9, w.Name)
			tokens := deploymentFigure(t, dir, w, "server_output_tokens")
			assert.LessOrEqual(t, *tokens.Low, truth[i].OutputTokens, w.Name)
			assert.GreaterOrEqual(t, *tokens.High, truth[i].OutputTokens, w.Name)
		}
	})
	assert.Equal(t, 24, checked)
}

func TestCorpusGlobsOverRecordedResultsAddNoWindow(t *testing.T) {
	eachRecordedRun(t, func(t *testing.T, name string, truth []trueRun) {
		dir, flags := copyRecordedRun(t, name)
		flags = append(flags, "--result", "results/*.json*", "--result", "results/*/*/*.json")

		assert.Len(t, process(t, dir, flags...).Windows, len(truth))
	})
}

func TestCorpusAHealthySweepHasOneNoteAndNoWarning(t *testing.T) {
	dir, flags := copyRecordedRun(t, "sweep-a")
	summary := process(t, dir, flags...)
	assert.Empty(t, summary.Warnings)
	require.Len(t, summary.Notes, 1)
	assert.Contains(t, summary.Notes[0], "--save-detailed")

	p := start(t, slices.Concat([]string{"srt-process", "--strict", dir}, flags)...).exits(0)
	assert.Empty(t, p.stderr.String())
	assert.NotRegexp(t, "Warnings|WARNING|INVALID", p.stdout.String())
	assert.Equal(t, 1, strings.Count(p.stdout.String(), "--save-detailed"))
}

func TestCorpusARateThatWasGivenAsAConcurrencyIsARate(t *testing.T) {
	dir, flags := copyRecordedRun(t, "rates")

	var rates []*float64
	for _, w := range windowsByStart(t, process(t, dir, flags...)) {
		assert.Nil(t, w.Concurrency, w.Name)
		rates = append(rates, w.RequestRate)
	}
	assert.Equal(t, []*float64{new(2.0), new(8.0), new(20.0)}, rates)

	for _, figure := range table[schema.FigureRow](t, dir, "figures") {
		require.Nil(t, figure.Concurrency, figure.Figure)
	}
}

func TestCorpusRepeatsAreOnePointAndAnotherShapeIsNot(t *testing.T) {
	dir, flags := copyRecordedRun(t, "repeats")
	windows := windowsByStart(t, process(t, dir, flags...))
	require.Len(t, windows, 4)
	repeats, longer := windows[:3], windows[3]

	for i, w := range repeats {
		assert.Equal(t, repeats[0].PointID, w.PointID)
		assert.EqualValues(t, i+1, *w.Repeat)
	}
	assert.NotEqual(t, repeats[0].PointID, longer.PointID)
	assert.EqualValues(t, 1, *longer.Repeat)
}

func TestCorpusTheLimitsAreThoseOfTheServers(t *testing.T) {
	const ofA, ofB = "ran exactly 32 requests", "ran exactly 8 requests"
	batchLimits := map[string]struct {
		ceiling string
		windows []string
	}{
		"sweep-a":       {ofA, []string{"c=64"}},
		"rates":         {ofA, []string{"rate=20"}},
		"latency-b":     {ofB, []string{"c=64 rate=4"}},
		"server-killed": {ofB, []string{"c=16"}},
		"repeats":       {ofB, []string{"c=16 in=128 out=64 #1", "c=16 in=128 out=64 #2", "c=16 in=128 out=64 #3", "c=16 in=512 out=128"}},
	}

	eachRecordedRun(t, func(t *testing.T, name string, _ []trueRun) {
		dir, flags := copyRecordedRun(t, name)
		summary := process(t, dir, flags...)

		windowsWith := map[string][]string{} // by code
		for _, f := range summary.Findings {
			for _, w := range summary.Windows {
				if f.WindowID != nil && *f.WindowID == *w.WindowID {
					windowsWith[f.Code] = append(windowsWith[f.Code], w.Name)
				}
			}
			if f.Code == "batch_limit" {
				assert.Contains(t, f.Message, batchLimits[name].ceiling)
			}
		}

		assert.ElementsMatch(t, batchLimits[name].windows, windowsWith["batch_limit"])
		assert.Equal(t, map[string][]string{"rates": {"rate=20"}}[name], windowsWith["rate_not_sustained"])
		assert.Empty(t, windowsWith["client_bound"])
		assert.Empty(t, windowsWith["client_server_mismatch"])
		if name == "sweep-a" {
			assert.Equal(t, []string{"c=64"}, windowsWith["still_scaling"])
		}
	})
}
