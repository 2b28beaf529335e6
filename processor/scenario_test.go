package processor

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/dcgm"
	"srtscope/internal/child"
	"srtscope/internal/sidecar"
	"srtscope/internal/sim"
	"srtscope/internal/testkit"
	"srtscope/launcher"
	"srtscope/schema"
	"srtscope/scraper"
)

// simulate sweeps the simulated deployment under the real sidecar, on the
// virtual clock. The wall clock jumps by step, 5 s in.
func simulate(t *testing.T, fault sim.Fault, step time.Duration, concurrencies ...int) string {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		deployment := sim.New([]sim.Place{{Role: "frontend", Host: "a"}, {Role: "prefill", Host: "a"}, {Role: "decode", Host: "b"}, {Role: "decode", Host: "b"}}, fault)
		network, job := sim.Network{}, launcher.Job{Getenv: func(string) string { return "" }, Concurrencies: fmt.Sprint(concurrencies)}
		for port, s := range deployment.Servers {
			address := fmt.Sprintf("%s:%d", s.Host, 8000+port)
			if network[address], job.Targets = s.Handler, append(job.Targets, s.Role+"="+address); s.GPUs != nil {
				job.GPUs = append(job.GPUs, fmt.Sprintf("%s=%s:%d,%d", s.Role, s.Host, s.GPUs[0], s.GPUs[1]))
			}
		}
		for host, exporter := range deployment.Exporters {
			network[host+":9401"] = exporter
		}
		plan, err := launcher.Plan(job)
		require.NoError(t, err)

		signals, done, stepAt := make(chan os.Signal), make(chan error), time.Now().Add(5*time.Second)
		go func() {
			_, err := sidecar.Run(sidecar.Options{
				Plan: plan, Power: sidecar.Power{On: true, Wait: time.Minute},
				Command: child.Command{Signals: signals}, Finished: func(sidecar.Summary) {}, Logger: slog.New(slog.DiscardHandler),
				Scraper: scraper.Options{
					Dir: dir, Interval: time.Second, Timeout: 5 * time.Second, PowerTimeout: time.Second, MaxBody: 1 << 20, MaxQueue: 1 << 20, Transport: network,
					WallClock: func() int64 {
						if time.Now().After(stepAt) {
							return time.Now().Add(step).UnixNano()
						}
						return time.Now().UnixNano()
					},
				},
			})
			done <- err
		}()
		for _, concurrency := range concurrencies {
			time.Sleep(1300 * time.Millisecond)
			load := sim.Load{Concurrency: concurrency, Duration: 10 * time.Second}
			run, err := sim.Benchmark(t.Context(), &http.Client{Transport: network}, "http://a:8000", load)
			require.NoError(t, err)
			path := testkit.Write(t, filepath.Join(dir, "results", fmt.Sprintf("c%d.json", concurrency)), testkit.JSON(t, run.WithBounds()))
			require.NoError(t, (&dcgm.Window{Dir: filepath.Join(dir, "power", "windows"), Concurrency: concurrency, ResultFile: path}).Complete())
		}
		time.Sleep(2 * time.Second)
		signals <- syscall.SIGTERM
		require.NoError(t, <-done)
	})
	return dir
}

func trueEnergy(w schema.WindowRow) (joules float64) {
	for _, index := range []int{0, 1, 0, 1, 2, 3} {
		joules += sim.EnergyJ(index, schema.Unix(*w.StartNS), schema.Unix(*w.EndNS))
	}
	return joules
}

func TestAHealthyRunHasOnlyItsPlateau(t *testing.T) {
	p := process(t, simulate(t, sim.Healthy, 0, 1, 8, 32, 64))
	require.Equal(t, []string{"throughput_plateau"}, p.found())
	assert.EqualValues(t, 32, *p.Findings[0].Concurrency)
	assert.Empty(t, p.Warnings)
	assert.True(t, p.Simulated)
	for _, w := range p.Windows {
		assert.True(t, w.MetricsValid && w.PowerValid && w.Simulated)
		assert.InEpsilon(t, trueEnergy(w), *w.TotalGPUEnergyJ, 0.002)
		// A request gets at most 200 tokens a second, and the two decode workers make 3200. If the share f
		// of an interval is inside the window, f of its tokens count: the loss, f(1-f), is at most a quarter at each bound.
		rate := min(200*float64(*w.Concurrency), 3200)
		assert.InDelta(t, *w.ClientOutputTokens, *w.ServerOutputTokens, rate/2)
		assert.Equal(t, "0.25", shown(w.CacheHitRate))
		assert.True(t, *w.TTFTP50LowS <= *w.ClientTTFTP50S && *w.ClientTTFTP50S <= *w.TTFTP50HighS)
	}
}

func TestEachFaultIsFoundOnItsWorker(t *testing.T) {
	t.Parallel()
	want := map[sim.Fault][]string{
		sim.FullKV:          {"kv_cache_full decode-0"},
		sim.PrefillQueue:    {"prefill_queue prefill-0"},
		sim.DecodeQueue:     {"decode_queue decode-1", "lagging_worker decode-1"},
		sim.IdleWorker:      {"idle_worker decode-1"},
		sim.LaggingWorker:   {"lagging_worker decode-1"},
		sim.StalledFrontend: {"frontend_stalled frontend-0"},
		sim.ThrottledGPU:    {"gpu_throttled decode-0"},
		sim.Restart:         {"restart decode-0"},
		sim.Outage:          {"coverage_gap decode-1"},
		sim.StrayTraffic:    {"client_server_mismatch"},
	}
	for _, fault := range sim.Faults {
		t.Run(string(fault), func(t *testing.T) {
			p := process(t, simulate(t, fault, 0, 32))
			assert.Equal(t, want[fault], p.found())
			t.Log(p.Findings[0].Message)
		})
	}
}

func TestAClockStepFlagsTheWindowsItTouches(t *testing.T) {
	for _, step := range []time.Duration{-time.Second, 500 * time.Millisecond} {
		p := process(t, simulate(t, sim.Healthy, step, 2, 4))
		assert.Equal(t, []string{"clock_step"}, p.Windows[0].MetricsReasons, step)
		assert.Contains(t, p.Windows[0].Warnings, "clock_step", step)
		assert.True(t, p.Windows[1].MetricsValid && p.Windows[1].PowerValid, step)
	}
}
