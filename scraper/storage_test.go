package scraper

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func TestALongBodyIsOneRecord(t *testing.T) {
	// Characters of four bytes lie across every place where the text could be cut.
	for shift := range 4 {
		body := strings.Repeat("#", shift) + strings.Repeat("😀", 300_000) + "\"\n\x01"
		opts := options(t, sim.Network{"a": answering(body)})
		opts.Interval = time.Minute
		opts.MaxBody = 2 << 20
		opts.MaxBytes = int64(len(body)) * 3 / 2

		counts := capture(t, opts, 0, agg("http://a/metrics"))
		raw := records(t, opts.Dir, "raw_prometheus.jsonl")
		require.Len(t, raw, 1)
		assert.Zero(t, strings.Compare(body, *raw[0].Text), shift)
		assert.Contains(t, counts[0].LastError, "--max-bytes")
	}
}

func TestAnAnswerThatWaitsForALaneKeepsItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		opts := options(t, sim.Network{"a": slow(map[int64]time.Duration{1: 50 * time.Millisecond})})
		var seen []time.Duration
		opts.Observe = func(Scrape) { seen = append(seen, time.Since(start)) }
		s, err := Start([]schema.Target{agg("http://a/metrics")}, opts)
		require.NoError(t, err)

		for range laneCount { // as a stalled disk would
			time.Sleep(time.Millisecond)
			s.lanes <- struct{}{}
		}
		time.Sleep(1500*time.Millisecond - time.Since(start))
		s.Stop(time.Second)
		require.NoError(t, s.Close(t.Context()))

		assert.Equal(t, []time.Duration{0, 1200 * time.Millisecond, 1700 * time.Millisecond}, seen)
		raw := records(t, opts.Dir, "raw_prometheus.jsonl")
		assert.Equal(t, []float64{0, 1.05, 1.5}, times(raw, "http://a/metrics", start))
		assert.Equal(t, new(0.05), raw[1].DurationS)
	})
}

func TestTheClosingScrapeSurvivesALateRemoval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := options(t, sim.Network{"a": slow(nil)})
		time.AfterFunc(1200*time.Millisecond, func() { assert.NoError(t, os.RemoveAll(opts.Dir)) })
		capture(t, opts, 1500*time.Millisecond, agg("http://a/metrics"))
		assert.Len(t, records(t, opts.Dir, "raw_prometheus.jsonl"), 1)
	})
}

func TestACompressedCaptureEndsAFrameEveryFewSeconds(t *testing.T) {
	const magic = "\x28\xb5\x2f\xfd"
	for targets, want := range map[int][]int{
		1: {6, 6, 2}, // the record that comes 5 s after its first ends a frame
		7: {32, 32, 32, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			opts := options(t, sim.Network{"a": answering("a 1\n")})
			opts.Compress = true
			var all []schema.Target
			for i := range targets {
				all = append(all, agg(fmt.Sprint("http://a/metrics?", i)))
			}
			capture(t, opts, 12500*time.Millisecond, all...)

			var recordsByFrame []int
			for _, frame := range strings.Split(testkit.Read(t, opts.Dir, "raw_prometheus.jsonl.zst"), magic)[1:] {
				decoder, err := zstd.NewReader(strings.NewReader(magic + frame))
				require.NoError(t, err)
				lines, err := io.ReadAll(decoder)
				decoder.Close()
				require.NoError(t, err)
				assert.True(t, bytes.HasSuffix(lines, []byte("}\n")))
				recordsByFrame = append(recordsByFrame, bytes.Count(lines, []byte("\n")))
			}
			assert.Equal(t, want, recordsByFrame)
		})
	}
}
