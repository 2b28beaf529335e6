package processor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// gauge returns the bodies of a series that goes through its values again and again, one each second.
func gauge(series string, values ...float64) func(int) string {
	return func(second int) string { return fmt.Sprintln(series, values[second%len(values)]) }
}

// changing returns the bodies of a series with a value for each second.
func changing(series string, value func(second float64) float64) func(int) string {
	return func(second int) string { return fmt.Sprintln(series, value(float64(second))) }
}

// vllmAt is a vLLM whose gauges stand still.
func vllmAt(running, waiting, kvUsage float64) func(int) string {
	return both(gauge(vllmRunning, running), gauge(vllmWaiting, waiting), gauge(vllmKV, kvUsage))
}

const (
	vllmRunning = "vllm:num_requests_running"
	vllmWaiting = "vllm:num_requests_waiting"
	vllmKV      = "vllm:kv_cache_usage_perc"
)

// tookS is a histogram of times, in which 10 requests a second each took that long.
func tookS(metric string, seconds float64) func(int) string {
	return server(fmt.Sprint(metric, "_sum +", 10*seconds), metric+"_count +10")
}

// aMinute is a run from 0.5 s to 60.5 s, which holds the scrapes 1 to 60. It serves 10 requests and 500 tokens a second.
func aMinute() result { return between(0.5, 60.5).completing(600) }

func (r result) completing(requests int) result {
	return r.with(result{"completed": requests, "total_input_tokens": 100 * requests, "total_output_tokens": 50 * requests})
}

// onServers processes some results, beside 130 s of scrapes.
func onServers(t *testing.T, servers bodies, results ...result) processed {
	return withResults(t, raw(every(130, servers)), results...)
}

func withResults(t *testing.T, fs files, results ...result) processed {
	dir := fs.write(t)
	for i, r := range results {
		testkit.Write(t, filepath.Join(dir, "results", fmt.Sprintf("%02d.json", i)), testkit.JSON(t, r))
	}
	return processInput(t, Input{Dir: dir, Results: []string{"results/*.json"}})
}

// limits lists each window's, with - for none.
func (p processed) limits() []string {
	return byWindow(p, func(w schema.WindowRow) string { return *cmp.Or(w.LeadingLimit, new("-")) })
}

// leads gives the limit of a run's only window, and the workers that it names.
func (p processed) leads() string {
	return strings.Join(slices.Concat(p.limits(), p.Limits[0].Workers), " ")
}

// windowsWith names the window of each finding with a code.
func (p processed) windowsWith(code string) (names []string) {
	for _, f := range p.Findings {
		for _, w := range p.Windows {
			if f.Code == code && *f.WindowID == *w.WindowID {
				names = append(names, w.Name)
			}
		}
	}
	return names
}

// message returns that of the first finding with a code, or "".
func (p processed) message(code string) string {
	for _, f := range p.Findings {
		if f.Code == code {
			return f.Message
		}
	}
	return ""
}
