//go:build integration || bench

package tests

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// longRun is a simulated log directory in which every value is noise, so that none is saved by repeating another.
type longRun struct {
	workers, seconds, windows, requests int
}

// The values that stand out of the noise.
const (
	peakWaiting   = 98765
	slowestTTFTMS = 87654
)

func (l longRun) write(t testing.TB) string {
	random := rand.New(rand.NewPCG(1, 2))
	var gpus []powerkit.GPU
	for range 2 * l.workers {
		gpus = append(gpus, powerkit.GPU{Roles: []string{"agg"}, Watts: func(int) float64 { return 100 + float64(random.IntN(6000))/10 }})
	}

	lengthS := l.seconds / l.windows
	var windows []powerkit.Window
	for i := range l.windows {
		windows = append(windows, powerkit.Window{Concurrency: i + 1, From: float64(i*lengthS + 1), To: float64((i+1)*lengthS - 1)})
	}

	pkg := powerkit.New(t, l.seconds, gpus, windows...)
	for _, w := range windows {
		pkg.Edit(fmt.Sprintf("results/c%d.json", w.Concurrency), `"completed":10`, l.requestKeys(w, random))
	}
	l.writeCapture(t, pkg.Path("raw_prometheus.jsonl"), random)
	l.writeExporter(t, pkg.Path("raw_dcgm.jsonl"), random)
	return pkg.Seal().LogDir
}

func (l longRun) requestKeys(w powerkit.Window, random *rand.Rand) string {
	count := l.requests / l.windows
	column := func(value func(i int) any) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprint(&text, ",", value(i))
		}
		return "[" + text.String()[1:] + "]"
	}

	ttfts := column(func(i int) any {
		if i == count/3 && w.Concurrency == 2 {
			return slowestTTFTMS / 1000.0
		}
		return float32(random.Float64())
	})
	starts := column(func(i int) any { return float32(float64(i) / float64(count) * (w.To - w.From - 2)) })
	gaps := column(func(int) any { return fmt.Sprintf("[%.6f]", random.Float64()/10) })
	twos := column(func(int) any { return 2 })
	return fmt.Sprintf(`"completed":%d,"steady_state":null,"start_times":%s,"ttfts":%s,"itls":%s,"input_lens":%s,"output_lens":%[5]s`,
		count, starts, ttfts, gaps, twos)
}

func (l longRun) writeRecords(t testing.TB, path string, targets []schema.Target, body func(second, target int) string) {
	file, err := os.Create(path)
	require.NoError(t, err)
	out := bufio.NewWriter(file)
	for second := range l.seconds + 1 {
		for place, target := range targets {
			r := schema.NewRecord(target)
			r.TimestampNS = int64(powerkit.Epoch+second) * 1e9
			_, _ = out.Write(r.AppendLine(nil, []byte(body(second, place)))) // Flush gives the error
		}
	}
	require.NoError(t, out.Flush())
	require.NoError(t, file.Close())
}

func (l longRun) writeCapture(t testing.TB, path string, random *rand.Rand) {
	var targets []schema.Target
	for worker := range l.workers {
		targets = append(targets, schema.Target{URL: fmt.Sprintf("http://simulated:%d/metrics", worker+1), Role: "agg", Worker: fmt.Sprint("agg-", worker)})
	}

	l.writeRecords(t, path, targets, func(second, worker int) string {
		waiting := random.IntN(2000)
		if second == l.seconds/3 && worker == 7 {
			waiting = peakWaiting
		}
		count := 20_000*second + random.IntN(10_000)
		return fmt.Sprintf("vllm:num_requests_running %d\nvllm:num_requests_waiting %d\nvllm:kv_cache_usage_perc %.5f\n"+
			"vllm:prompt_tokens_total %d\nvllm:generation_tokens_total %[4]d\nvllm:num_preemptions_total %[4]d\n",
			random.IntN(2000), waiting, random.Float64(), count)
	})
}

func (l longRun) writeExporter(t testing.TB, path string, random *rand.Rand) {
	exporter := schema.Target{URL: "http://n:9401/metrics", Role: schema.RoleGPU, Worker: "n", Host: "n"}
	l.writeRecords(t, path, []schema.Target{exporter}, func(int, int) string {
		var body strings.Builder
		for gpu := range 2 * l.workers {
			fmt.Fprintf(&body, "DCGM_FI_DEV_SM_CLOCK{gpu=\"%d\",UUID=\"GPU-%[1]d\"} %d\n", gpu, 1000+random.IntN(900))
			fmt.Fprintf(&body, "DCGM_FI_DEV_GPU_UTIL{gpu=\"%d\",UUID=\"GPU-%[1]d\"} %d\n", gpu, random.IntN(100))
		}
		return body.String()
	})
}
