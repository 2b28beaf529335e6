package export

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
)

const openMetricsEnd = "# EOF\n"

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

type openMetricsSeries struct {
	text   string
	lastMS int64
}

// writeOpenMetrics keeps the capture's order of time, which is all that promtool
// needs. Grouping by family, and so TYPE lines, would take the whole capture in memory.
func writeOpenMetrics(ctx context.Context, w *bufio.Writer, source Source) (count int64, err error) {
	byText := map[string]*openMetricsSeries{} // two of ours may be one to Prometheus, which drops empty labels
	prepare := func(s capture.Series) *openMetricsSeries {
		text := openMetricsName(source.RunID, s)
		if byText[text] == nil {
			byText[text] = &openMetricsSeries{text, math.MinInt64}
		}
		return byText[text]
	}

	var line []byte
	err = scan(ctx, source, prepare, func(s *capture.Scrape, samples []sample[openMetricsSeries]) error {
		// Prometheus keeps milliseconds. Half of one more stops its float from rounding down.
		ms := s.TimestampNS / 1e6
		stamp := fmt.Sprintf(" %d.%03d5\n", ms/1000, ms%1000)
		for _, sample := range samples {
			if s.Superseded || ms <= sample.series.lastMS { // Prometheus refuses a series that goes back
				continue
			}
			sample.series.lastMS = ms
			count++

			line = append(line[:0], sample.series.text...)
			line = strconv.AppendFloat(line, sample.value, 'g', -1, 64)
			line = append(line, stamp...)
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		_, err = w.WriteString(openMetricsEnd)
	}
	return count, err
}

// openMetricsName adds a target's labels as Prometheus does: a label of the same name that the server sent becomes exported_NAME.
func openMetricsName(runID string, s capture.Series) string {
	e := s.Endpoint
	labels := map[string]string{"job": e.Role, "instance": e.Address, "role": e.Role, "worker": e.Worker, "run_id": runID}
	if maybe.Of(e.Rank) > 0 {
		labels["rank"] = strconv.FormatInt(*e.Rank, 10)
	}

	for place, l := range s.Labels() {
		name := strings.ReplaceAll(model.EscapeName(l.Name, model.UnderscoreEscaping), ":", "_")
		labels[freeName(labels, name, place)] = l.Value
	}

	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if labels[name] != "" {
			pairs = append(pairs, name+`="`+labelEscaper.Replace(labels[name])+`"`)
		}
	}
	return model.EscapeName(s.Name(), model.UnderscoreEscaping) + "{" + strings.Join(pairs, ",") + "} "
}

// freeName returns a name that no label has yet. Any number of names may be escaped to
// the same one, so after a few prefixes the label's place tells them apart.
func freeName(labels map[string]string, name string, place int) string {
	const mostPrefixes = 4
	for prefixes := 1; labels[name] != ""; prefixes++ {
		name = "exported_" + name
		if prefixes == mostPrefixes {
			name += "_" + strconv.Itoa(place)
		}
	}
	return name
}
