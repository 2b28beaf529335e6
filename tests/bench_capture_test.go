//go:build bench

package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func BenchmarkCapture(b *testing.B) {
	heading("Capturing 64 targets of 181 KB for 20 s")
	urls, plain, compressed := serveSynthetic(b, 64, 0, 4, 0), b.TempDir(), b.TempDir()
	ours := timed(b, captureAll(urls, plain, "--duration", "20s")...)
	packed := timed(b, captureAll(urls, compressed, "--duration", "20s", "--compress")...)
	for _, dir := range []string{plain, compressed} {
		require.GreaterOrEqual(b, process(b, dir).Scrapes, int64(64*21))
	}

	addresses := strings.NewReplacer("http://", "", "/metrics", "").Replace(testkit.JSON(b, urls))
	config := testkit.Write(b, filepath.Join(b.TempDir(), "config.yaml"),
		"global: {scrape_interval: 1s, scrape_timeout: 1s}\nscrape_configs:\n- job_name: simulated\n  static_configs:\n  - targets: "+addresses)
	// Prometheus starts to scrape after 5 s.
	prometheus := timed(b, forSeconds(25, "prometheus", "--config.file", config, "--storage.tsdb.path", b.TempDir(), "--web.listen-address", freeAddress(b))...)
	victoria := timed(b, forSeconds(20, "victoria-metrics", "-promscrape.config", config, "-storageDataPath", b.TempDir(), "-httpListenAddr", freeAddress(b))...)
	row(b, "CPU against Prometheus", "<= 0.333", ours.cpuS/prometheus.cpuS, "%.2f s, %.2f s; VictoriaMetrics %.2f s", ours.cpuS, prometheus.cpuS, victoria.cpuS)
	row(b, "Peak memory against Prometheus", "<= 0.2", ours.peakMB/prometheus.peakMB, "%.0f MB, %.0f MB; VictoriaMetrics %.0f MB", ours.peakMB, prometheus.peakMB, victoria.peakMB)
	row(b, "--compress: times smaller", ">= 25", megabytes(b, plain, rawName)/megabytes(b, compressed, rawName+".zst"), "%.1f MB", megabytes(b, compressed, rawName+".zst"))
	row(b, "--compress: CPU against plain", "<= 2", packed.cpuS/ours.cpuS, "%.2f s, %.0f MB", packed.cpuS, packed.peakMB)
}

func BenchmarkCaptureAgainstTheRelease(b *testing.B) {
	heading("Capturing 64 targets of 181 KB for 20 s, against the first release")
	urls := serveSynthetic(b, 64, 0, 4, 0)
	programs := []string{"srt-capture", filepath.Join(buildRelease(b, "511a7d8"), "srt-capture")}

	for _, compress := range []string{"--compress=false", "--compress=true"} {
		costs := sideBySide(b, programs, urls, "--duration", "20s", compress)
		now, then := costs[0], costs[1]
		row(b, compress+": CPU", "<= 1", now.cpuS/then.cpuS, "%.2f s, %.2f s", now.cpuS, then.cpuS)
		row(b, compress+": peak memory", "<= 1", now.peakMB/then.peakMB, "%.0f MB, %.0f MB", now.peakMB, then.peakMB)
	}
}

// sideBySide runs two sidecars at once, half a tick apart, so that both meet the same noise. It returns the median costs of six rounds.
func sideBySide(b *testing.B, programs, urls []string, flags ...string) []cost {
	runs := make([][]cost, len(programs))
	for round := range 6 {
		dir := b.TempDir()
		waits := make([]func() cost, len(programs))
		for turn := range programs {
			i := (round + turn) % len(programs)
			args := captureAll(urls, filepath.Join(dir, fmt.Sprint(i)), flags...)
			args[0] = programs[i]
			waits[i] = startTimed(b, args...)
			time.Sleep(time.Second / 2)
		}

		for i, wait := range waits {
			runs[i] = append(runs[i], wait())
		}
		require.NoError(b, os.RemoveAll(dir))
	}
	return medians(runs)
}

func BenchmarkPacing(b *testing.B) {
	heading("Capturing 512 targets of 20 KB for 20 s, 51 of them hung")
	const hung = 51
	dir := b.TempDir()
	c := timed(b, captureAll(serveSynthetic(b, 512, hung, 1, 20_000), dir, "--duration", "19.5s")...)
	missed := int64(0)
	for _, t := range state(b, dir).Targets[hung:] {
		missed += 21 - t.Stored
	}
	var lateMS []float64
	for line := range lines(b, dir) {
		var r schema.Record
		require.NoError(b, json.Unmarshal(line, &r))
		lateMS = append(lateMS, float64(r.TimestampNS-r.ScheduledNS)/1e6-1000**r.DurationS)
	}
	slices.Sort(lateMS)
	row(b, "Ticks that healthy targets missed", "<= 0", float64(missed), "%d scrapes; %.2f s of CPU, %.0f MB", len(lateMS), c.cpuS, c.peakMB)
	row(b, "Start after the tick at the 99th percentile, ms", "<= 50", lateMS[len(lateMS)*99/100], "median %.1f ms", lateMS[len(lateMS)/2])
}

func BenchmarkAgent(b *testing.B) {
	heading("Serving 8 stand-in GPUs once a second for 20 s")
	for _, source := range []string{"dcgm", "nvml"} {
		address := freeAddress(b)
		wait := startTimed(b, forSeconds(20, append(node(b, source).with("STANDIN_MINORS=01234567").command, "--listen", address)...)...)
		awaitOK(b, "http://"+address+"/health")
		for range 19 {
			require.Contains(b, get(b, "http://"+address+"/metrics"), `gpu="7"`)
			time.Sleep(time.Second)
		}
		c := wait()
		row(b, source+": percent of a core", "<= 1", 100*c.cpuS/c.wallS, "%.2f s", c.cpuS)
		row(b, source+": peak memory, MB", "<= 40", c.peakMB, "")
	}
	fmt.Println()
}
