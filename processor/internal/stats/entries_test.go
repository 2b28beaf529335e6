package stats

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
)

// nestedWindows all hold the time from second 1 to second 100.
func nestedWindows(count int) (windows []*window.Window) {
	for i := range count {
		w := window.New(i + 1)
		w.WindowID = new(strconv.Itoa(i))
		w.SetBounds(window.Span{From: 1 / float64(i+2), To: 100 + float64(i)}, "", 0)
		windows = append(windows, w)
	}
	return windows
}

// addRisingScrapes adds one for each second from 1 on, in which every series has that second as its value.
func addRisingScrapes(series *Series, seriesCount, seconds int) {
	s := &capture.Scrape{Endpoint: &capture.Endpoint{}, List: &capture.SeriesList{Metrics: make([]capture.Metric, seriesCount)}}
	for id := range seriesCount {
		s.List.IDs = append(s.List.IDs, int32(id))
	}

	for second := 1; second <= seconds; second++ {
		s.TimestampNS = int64(second) * 1e9
		s.Values = s.Values[:0]
		for range seriesCount {
			s.Values = append(s.Values, float64(second))
		}
		series.Add(s, false)
	}
}

// Both shapes have the same number of samples in windows. A search for each entry would make the first about a hundred times slower.
func TestOverlappingWindowsTakeLinearTime(t *testing.T) {
	const (
		entries = 4000
		seconds = 20
	)
	fastest := func(windowCount int) time.Duration {
		index := window.NewIndex(nestedWindows(windowCount))
		best := time.Hour
		for range 5 {
			series := NewSeries(index, paged.NewStore(nil))
			began := time.Now()
			addRisingScrapes(series, entries/windowCount, seconds)
			best = min(best, time.Since(began))

			series.Finish()
			var rises float64
			for _, entry := range series.All() {
				rises += entry.Increase.Sure
			}
			require.EqualValues(t, entries*(seconds-1), rises)
		}
		return best
	}

	require.Less(t, fastest(1000), 20*fastest(4))
}
