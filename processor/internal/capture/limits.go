package capture

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// DefaultMaxLine admits a body of 64 MiB in which every byte needs an escape.
	DefaultMaxLine = 160 << 20
	// DefaultMaxSeries is the limit on the series of a run.
	DefaultMaxSeries = 5_000_000

	// maxCaptureFileBytes is many times the capture.json of ten thousand targets.
	maxCaptureFileBytes = 64 << 20
)

// maxEndpoints follows the limit on series, since an endpoint takes the memory of dozens even if it has none.
func maxEndpoints(maxSeries int) int { return max(maxSeries/50, 10_000) }

func tooManyEndpoints(path string, limit int) error {
	return fmt.Errorf("%s brings the capture to more than %d endpoints: raise --max-series, which allows one for every 50 series", path, limit)
}

// tooManySeries takes the record that passed the limit. How much further its body was parsed depends
// on the workers' timing, so the series are counted only that far, and its lines stand in for the rest.
func (r *Reader) tooManySeries(last *record) error {
	counts := map[string]int{}
	ofLast := map[string]int{}
	for s := range r.AllSeries() {
		if int(s.ID) > r.opts.MaxSeries {
			break
		}
		if s.Endpoint == last.Endpoint {
			ofLast[s.Name()]++
		}
		counts[s.Name()]++
	}
	for name, lines := range last.countLines() {
		counts[name] += max(lines-ofLast[name], 0)
	}

	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var biggest []string
	for _, name := range names[:min(len(names), 5)] {
		biggest = append(biggest, fmt.Sprintf("%.200q (%d)", name, counts[name]))
	}
	return fmt.Errorf("%s has more than %d series, most of them in %s: raise --max-series to process it anyway",
		r.dir.Path, r.opts.MaxSeries, strings.Join(biggest, ", "))
}

// countLines returns how many samples each metric has in the record.
func (rec *record) countLines() map[string]int {
	if rec.refused {
		return rec.linesByMetric
	}

	counts := map[string]int{}
	for place := range rec.Values {
		counts[rec.Series(place).Name()]++
	}
	return counts
}
