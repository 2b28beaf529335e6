package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/processor/internal/sources"
	"srtscope/schema"
)

// polled is a server that makes 100 tokens a second, and has two GPUs.
type polled struct {
	worker, host string
	diesAt       int // the second of its last answer; 0 if it lives
	withoutGPUs  bool
	info         string // further lines of its body
}

func (s polled) role() string {
	role, _, _ := strings.Cut(s.worker, "-")
	return role
}

func (s polled) target() schema.Target {
	return schema.Target{URL: "http://" + s.host + ":8000/metrics", Role: s.role(), Worker: s.worker, Host: s.host}
}

func (s polled) gpus() []schema.GPU {
	if s.withoutGPUs {
		return nil
	}
	first := schema.GPU{Host: s.host, Role: s.role(), Worker: s.worker}
	second := first
	second.Index = 1
	return []schema.GPU{first, second}
}

// sidecarRun is what one sidecar does from one second to another.
type sidecarRun struct {
	host      string
	from, to  int
	intervalS int // 1 if it is 0
	killed    bool
	restarts  int
	servers   []polled
	// watts, if set, is the power of each of its GPUs, which it then collects. It has one server, of host "n".
	watts float64
	// expects are concurrencies that its package expects beside those that it gets.
	expects  []int
	tags     map[string]string
	planName string
}

func on(host string) []polled { return []polled{{worker: "agg-0", host: host}} }

// runIn writes the sidecar's files under the next free number.
func (r sidecarRun) runIn(t *testing.T, dir string) {
	number := len(sources.FilesIn(dir, "capture*.json")) + 1
	capture := schema.Capture{Version: 1, Host: r.host, IntervalS: float64(max(r.intervalS, 1)), StartedNS: ns(float64(r.from))}
	capture.RestartCount = r.restarts
	capture.Tags = r.tags
	capture.Plan.Name = r.planName
	if !r.killed {
		capture.StoppedNS = new(ns(float64(r.to)))
	}
	for _, s := range r.servers {
		capture.Plan.Targets = append(capture.Plan.Targets, s.target())
		capture.Plan.GPUs = append(capture.Plan.GPUs, s.gpus()...)
	}

	name := func(stream schema.Stream) string {
		return filepath.Join(dir, schema.Segment{Stream: stream, Number: number}.Name())
	}
	testkit.Write(t, name(schema.StreamCapture), testkit.JSON(t, capture))
	testkit.Write(t, name(schema.StreamMetrics), r.records())
}

func (r sidecarRun) records() string {
	var lines []byte
	for second := r.from; second <= r.to; second += max(r.intervalS, 1) {
		for _, s := range r.servers {
			if s.diesAt != 0 && second > s.diesAt {
				continue
			}
			record := schema.NewRecord(s.target())
			record.TimestampNS = ns(float64(second))
			lines = record.AppendLine(lines, fmt.Appendf(nil, "vllm:generation_tokens_total %d\n%s", 100*(second-r.from), s.info))
		}
	}
	return string(lines)
}

// benchmark is runIn with a client that writes over one result, and with any power. It renames an earlier package as the sidecar does.
func (r sidecarRun) benchmark(t *testing.T, dir string, calls ...call) {
	r.runIn(t, dir)
	power := filepath.Join(dir, "power")
	if sources.Exists(power) {
		require.NoError(t, os.Rename(power, fmt.Sprint(power, ".", len(sources.FilesIn(dir, "power*"))+1)))
	}
	if r.watts == 0 {
		record(t, dir, calls...)
		return
	}

	gpu := startingAt(r.from, powerkit.Flickering(r.watts))
	pkg := powerkit.New(t, r.to, []powerkit.GPU{gpu, gpu})
	require.NoError(t, os.Rename(pkg.Path("power"), power))
	pkg.LogDir = dir
	pkg.Manifest.StartedUnix = float64(epoch + r.from)
	pkg.Manifest.Own = &schema.ManifestNotes{}

	record(t, dir, calls...)
	for _, path := range sources.FilesIn(power, "windows/*.json") {
		pkg.Manifest.ExpectedWindows = append(pkg.Manifest.ExpectedWindows, readJSON[schema.Window](t, path).ExpectedWindow)
	}
	for _, concurrency := range r.expects {
		pkg.Manifest.ExpectedWindows = append(pkg.Manifest.ExpectedWindows, schema.ExpectedWindow{BenchmarkType: "custom", Concurrency: concurrency})
	}
	if r.killed {
		testkit.Write(t, pkg.Path("power/manifest.json"), testkit.JSON(t, pkg.Manifest))
	} else {
		pkg.Seal()
	}
}

func startingAt(first int, gpu powerkit.GPU) powerkit.GPU {
	return powerkit.GPU{Roles: gpu.Roles, Watts: func(second int) float64 {
		if second < first {
			return -1
		}
		return gpu.Watts(second)
	}}
}

// load is a client that gets 100 tokens a second from each of some servers.
func load(concurrency int, from, to float64, servers float64) call {
	return around(between(from, to).concurrency(concurrency).with(result{"total_output_tokens": 100 * (to - from) * servers}))
}

func (p processed) attempts() []int64 {
	return byWindow(p, func(w schema.WindowRow) int64 { return *w.Attempt })
}

func (p processed) metricsValidity() []bool {
	return byWindow(p, func(w schema.WindowRow) bool { return w.MetricsValid })
}

// valuesOf shows one of the deployment's figures in each window.
func (p processed) valuesOf(figure string) string {
	return shown(byWindow(p, func(w schema.WindowRow) *float64 { return p.figuresOf(w)[figure].Value })...)
}
