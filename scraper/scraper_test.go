package scraper

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"srtscope/internal/sim"
	"srtscope/schema"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func options(t *testing.T, transport http.RoundTripper) Options {
	return Options{
		Dir: t.TempDir(), Segment: 1, Interval: time.Second, Timeout: 5 * time.Second,
		PowerInterval: time.Second, PowerTimeout: 1500 * time.Millisecond, MaxBody: 1 << 20, MaxQueue: 8 << 20,
		Transport: transport, WallClock: func() int64 { return time.Now().UnixNano() },
		Observe: func(Scrape) {}, Warnf: t.Logf,
	}
}

// capture scrapes for the given time, and once more at the end.
func capture(t *testing.T, opts Options, duration time.Duration, targets ...schema.Target) []schema.TargetCounts {
	s, err := Start(targets, opts)
	require.NoError(t, err)
	<-s.FirstRound()
	time.Sleep(duration - time.Since(s.started))
	s.Stop(5 * time.Second)
	require.NoError(t, s.Close(t.Context()))
	counts, _ := s.Counts()
	return counts
}

func agg(url string) schema.Target { return schema.Target{URL: url, Role: "agg", Worker: url} }

func records(t *testing.T, dir, name string) (all []schema.Record) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var r schema.Record
		require.NoError(t, json.Unmarshal(line, &r))
		all = append(all, r)
	}
	return all
}

// times lists one worker's records as seconds since start.
func times(all []schema.Record, worker string, start time.Time) (seconds []float64) {
	for _, r := range all {
		if r.Worker == worker {
			seconds = append(seconds, time.Unix(0, r.TimestampNS).Sub(start).Seconds())
		}
	}
	return seconds
}

// slow answers its nth request, counted from 0, after delays[n], and others at once.
func slow(delays map[int64]time.Duration) http.HandlerFunc {
	var n atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delays[n.Add(1)-1]):
			fmt.Fprint(w, "a 1\n")
		case <-r.Context().Done():
		}
	}
}

func TestSlowAnswersCauseNoDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		opts := options(t, sim.Network{"a": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(250 * time.Millisecond)
			fmt.Fprint(w, "a 1\n")
		})})
		capture(t, opts, 999500*time.Millisecond, agg("http://a/metrics"))

		all := records(t, opts.Dir, "raw_prometheus.jsonl")
		require.Len(t, all, 1001)
		assert.Equal(t, []float64{999.25, 999.75}, times(all[999:], "http://a/metrics", start))
		assert.Equal(t, start.Add(999*time.Second).UnixNano(), all[999].ScheduledNS)
		assert.Equal(t, new(0.25), all[999].DurationS)
	})
}

func TestAHungTargetAloneHasAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		opts := options(t, sim.Network{
			"healthy": slow(nil),
			"slow":    slow(map[int64]time.Duration{1: 3500 * time.Millisecond}),
			"hung":    slow(map[int64]time.Duration{1: time.Hour}),
		})
		healthy, late, hung, dead := "http://healthy/metrics", "http://slow/metrics", "http://hung/metrics", "http://dead/metrics"
		counts := capture(t, opts, 7500*time.Millisecond, agg(healthy), agg(late), agg(hung), agg(dead))

		raw, failed := records(t, opts.Dir, "raw_prometheus.jsonl"), records(t, opts.Dir, "scrape_errors.jsonl")
		assert.Equal(t, []float64{0, 1, 2, 3, 4, 5, 6, 7, 7.5}, times(raw, healthy, start))
		assert.Equal(t, []float64{0, 4.5, 5, 6, 7, 7.5}, times(raw, late, start))
		assert.Equal(t, []float64{2, 3, 4}, times(failed, late, start))
		assert.Equal(t, []float64{0, 7, 7.5}, times(raw, hung, start))
		assert.Equal(t, []float64{2, 3, 4, 5, 6, 6}, times(failed, hung, start))
		assert.Len(t, times(failed, dead, start), 9)
		assert.Contains(t, counts[2].LastError, "--timeout")
		assert.Equal(t, [3]int64{3, 1, 5}, [3]int64{counts[2].Stored, counts[2].Failed, counts[2].Skipped})
	})
}

func TestAnExporterIsAskedAgainAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		opts := options(t, sim.Network{"n": slow(map[int64]time.Duration{1: 10 * time.Second})})
		opts.Interval = time.Minute
		capture(t, opts, 3500*time.Millisecond, schema.Target{URL: "http://n/metrics", Role: "gpu", Worker: "n"})
		assert.Equal(t, []float64{0, 2.5, 3, 3.5}, times(records(t, opts.Dir, "raw_dcgm.jsonl"), "n", start))
	})
}

func TestStopDoesNotWaitForAHungTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Start([]schema.Target{agg("http://a/metrics")}, options(t, sim.Network{"a": slow(map[int64]time.Duration{0: time.Hour})}))
		require.NoError(t, err)
		start := time.Now()
		s.Stop(2 * time.Second)
		assert.Equal(t, 2*time.Second, time.Since(start))
		require.NoError(t, s.Close(t.Context()))
	})
}

func TestLimitsDropBodiesAndSayWhichFlag(t *testing.T) {
	for flag, c := range map[string]struct {
		set    func(*Options)
		stored int64
	}{
		"--max-bytes": {func(o *Options) { o.MaxBytes = 600 }, 2},
		"--min-free":  {func(o *Options) { o.MinFree = 1 << 62 }, 0},
		"--max-queue": {func(o *Options) { o.MaxQueue = 1 }, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			opts := options(t, sim.Network{"a": slow(nil)})
			c.set(&opts)
			counts := capture(t, opts, 3500*time.Millisecond, agg("http://a/metrics"))
			assert.Equal(t, c.stored, counts[0].Stored, flag)
			assert.Equal(t, 5-c.stored, counts[0].Dropped, flag)
			failed := records(t, opts.Dir, "scrape_errors.jsonl")
			require.Len(t, failed, int(5-c.stored), flag)
			assert.Contains(t, failed[0].Error, flag)
		})
	}
}

func TestAnotherWritersFileIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := options(t, sim.Network{"a": slow(nil)})
		theirs := filepath.Join(opts.Dir, "raw_prometheus.jsonl")
		require.NoError(t, os.WriteFile(theirs, []byte("torn"), 0o666))
		capture(t, opts, time.Second/2, agg("http://a/metrics"))
		data, err := os.ReadFile(theirs)
		require.NoError(t, err)
		assert.Equal(t, "torn", string(data))
		assert.Len(t, records(t, opts.Dir, "raw_prometheus.2.jsonl"), 2)
	})
}

func TestTheCaptureGoesOnIfItsDirectoryIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := options(t, sim.Network{"a": slow(nil)})
		time.AfterFunc(1500*time.Millisecond, func() { assert.NoError(t, os.RemoveAll(opts.Dir)) })
		capture(t, opts, 3500*time.Millisecond, agg("http://a/metrics"))
		assert.Len(t, records(t, opts.Dir, "raw_prometheus.jsonl"), 3)
	})
}
