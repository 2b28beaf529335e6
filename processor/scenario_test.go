package processor

import (
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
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

// simulation is a recorded sweep of the simulated deployment.
type simulation struct {
	logDir string
	trueJ  []float64 // the energy of each load, by the GPUs' counters at its bounds
}

// simulate sweeps concurrencies. The wall clock jumps by step, 5 s in.
func simulate(t *testing.T, fault sim.Fault, step time.Duration, concurrencies ...int) simulation {
	var loads []sim.Load
	for _, concurrency := range concurrencies {
		loads = append(loads, sim.Load{Concurrency: concurrency, Duration: 10 * time.Second})
	}
	return simulateLoads(t, fault, step, loads)
}

// simulateLoads runs the simulated deployment under the real sidecar, on the virtual clock. A load's seed also shifts it against the scrapes.
func simulateLoads(t *testing.T, fault sim.Fault, step time.Duration, loads []sim.Load) simulation {
	var concurrencies []int
	for i, load := range loads {
		concurrencies = append(concurrencies, cmp.Or(load.Concurrency, i+1))
	}

	dir := t.TempDir()
	var trueJ []float64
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
		for i, load := range loads {
			concurrency := concurrencies[i]
			time.Sleep(time.Duration(1300+load.Seed*137%1000) * time.Millisecond)
			beforeJ := countedJ(t, deployment)
			run, err := sim.Benchmark(t.Context(), &http.Client{Transport: network}, "http://a:8000", load)
			require.NoError(t, err)
			trueJ = append(trueJ, countedJ(t, deployment)-beforeJ)

			path := testkit.Write(t, filepath.Join(dir, "results", fmt.Sprintf("c%d.json", concurrency)), testkit.JSON(t, run.WithBounds()))
			require.NoError(t, (&dcgm.Window{Dir: filepath.Join(dir, "power", "windows"), Concurrency: concurrency, ResultFile: path}).Complete())
		}
		time.Sleep(2 * time.Second)
		signals <- syscall.SIGTERM
		require.NoError(t, <-done)
	})
	return simulation{logDir: dir, trueJ: trueJ}
}

// countedJ adds up the energy counters of the deployment's GPUs, which are exact to the millijoule.
func countedJ(t *testing.T, deployment *sim.Deployment) (joules float64) {
	for _, exporter := range deployment.Exporters {
		response := httptest.NewRecorder()
		exporter.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(response.Body)
		require.NoError(t, err)

		for _, gpu := range families["DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"].GetMetric() {
			joules += gpu.GetCounter().GetValue() / 1000
		}
	}
	return joules
}

// assertTrueEnergy allows for what readings a second apart miss of the window's edges. The power nears each new
// level with a time constant of 0.5 s, so trapezoids lose up to 0.5 coth(1) - 0.5 = 0.16 s of the rise from rest.
// If the last reading is b seconds before the end, they lose b²/2 (1 - e^(2b-2)) of the fall, which is up to 0.12 s.
func assertTrueEnergy(t *testing.T, trueJ float64, w schema.WindowRow) {
	const restW = 6 * 100
	riseW := trueJ / *w.DurationS - restW
	assert.InDelta(t, trueJ, *w.TotalGPUEnergyJ, (0.16+0.12)*riseW, w.Name)
}

func TestAHealthyRunHasOnlyItsPlateau(t *testing.T) {
	sweep := simulate(t, sim.Healthy, 0, 1, 8, 32, 64)
	p := process(t, sweep.logDir)
	require.Equal(t, []string{"throughput_plateau"}, p.found())
	assert.EqualValues(t, 32, *p.Findings[0].Concurrency)
	assert.Empty(t, p.Warnings)
	assert.True(t, p.Simulated)
	for i, w := range p.Windows {
		assert.True(t, w.MetricsValid && w.PowerValid && w.Simulated)
		assertTrueEnergy(t, sweep.trueJ[i], w)
		// A request gets at most 250 tokens a second, and the two decode workers make 3200. If the share f
		// of an interval is inside the window, f of its tokens count: the loss, f(1-f), is at most a quarter at each bound.
		rate := min(250*float64(*w.Concurrency), 3200)
		assert.InDelta(t, *w.ClientOutputTokens, *w.ServerOutputTokens, rate/2)
		assert.Equal(t, "0.25", shown(w.CacheHitRate))
		assert.True(t, *w.TTFTP50LowS <= *w.ClientTTFTP50S && *w.ClientTTFTP50S <= *w.TTFTP50HighS)
	}

	// One user keeps two of the six GPUs at 250 W, for 1000 W in all at most. With 64, the four that decode take over 600 W each.
	one, most := p.Windows[0], p.Windows[3]
	assert.Less(t, *one.TotalGPUEnergyJ / *one.DurationS, 1000.0)
	assert.Greater(t, *most.TotalGPUEnergyJ / *most.DurationS, 4*600.0+2*100)
	assert.Less(t, *most.JoulesPerOutputToken, *one.JoulesPerOutputToken)
}

func TestEachFaultIsFoundOnItsWorker(t *testing.T) {
	t.Parallel()
	want := map[sim.Fault][]string{
		sim.FullKV:          {"kv_cache_full decode-0"},
		sim.PrefillQueue:    {"prefill_queue prefill-0"},
		sim.DecodeQueue:     {"batch_limit decode-1", "decode_queue decode-1", "lagging_worker decode-1"},
		sim.BatchLimit:      {"batch_limit decode-0", "batch_limit decode-1", "decode_queue decode-0", "decode_queue decode-1"},
		sim.SlowTransfer:    {"decode_queue decode-1"},
		sim.IdleWorker:      {"idle_worker decode-1"},
		sim.LaggingWorker:   {"lagging_worker decode-1"},
		sim.StalledFrontend: {"frontend_stalled frontend-0"},
		sim.ThrottledGPU:    {"gpu_throttled decode-0"},
		sim.PowerCap:        {"gpu_throttled decode-0", "gpu_throttled decode-0", "lagging_worker decode-0"},
		sim.Restart:         {"restart decode-0"},
		sim.Outage:          {"coverage_gap decode-1"},
		sim.StrayTraffic:    {"client_server_mismatch"},
	}
	for _, fault := range sim.Faults {
		t.Run(string(fault), func(t *testing.T) {
			p := process(t, simulate(t, fault, 0, 32).logDir)
			assert.ElementsMatch(t, want[fault], p.found())
			assertPowerIsPlausible(t, p)
		})
	}
}

// assertPowerIsPlausible holds under every fault, since none of them is one of the readings.
func assertPowerIsPlausible(t *testing.T, p processed) {
	for _, w := range p.Windows {
		assert.True(t, w.PowerValid, "%s: %v", w.Name, w.Reasons)
		assert.NotRegexp(t, "power_|energy_counter_|gpu_", strings.Join(w.Warnings, " "), w.Name)
	}
}

// scenarioSeeds is few, since the race detector makes each take seconds. `make test-scenarios` runs more.
var scenarioSeeds = flag.Uint64("seeds", 2, "how many seeds each simulated scenario runs with")

func TestEachScenarioLeadsWithItsOwnLimit(t *testing.T) {
	t.Parallel()
	want := map[string]string{ // the limits of its windows, and the workers that they name
		"healthy":          "- - -",
		"short-sweep":      "- -",
		"short-run":        "-",
		"slow-client":      "client",
		"overload":         "- batch decode-0 decode-1",
		"batch-limit":      "- batch batch decode-0 decode-1",
		"full-kv":          "kv_cache decode-0",
		"prefill-queue":    "prefill prefill-0",
		"decode-queue":     "batch decode-1",
		"slow-transfer":    "transfer decode-1",
		"idle-worker":      "worker decode-1",
		"lagging-worker":   "worker decode-1",
		"stalled-frontend": "frontend frontend-0",
		"power-cap":        "power_cap decode-0",
		"throttled-gpu":    "worker decode-0",
		"restart":          "-",
		"outage":           "-",
		"stray-traffic":    "-",
	}
	for _, scenario := range sim.Scenarios {
		t.Run(scenario.Name, func(t *testing.T) {
			t.Parallel()
			for seed := range *scenarioSeeds {
				loads := slices.Clone(scenario.Loads)
				for i := range loads {
					loads[i].Seed = seed + 1
				}
				p := process(t, simulateLoads(t, scenario.Fault, 0, loads).logDir)

				workers := slices.Sorted(slices.Values(p.Limits[0].Workers))
				assert.Equal(t, want[scenario.Name], strings.Join(slices.Concat(p.limits(), workers), " "), "seed %d: %v", seed+1, p.Limits)
				assertShowsOnlyItsOwn(t, scenario, p)
				assertLeadsToItsChart(t, scenario, p.page())
				assertPowerIsPlausible(t, p)
			}
		})
	}
}

// assertShowsOnlyItsOwn takes the findings that are no worker's. The scenario's must lead, unless a limit causes it.
func assertShowsOnlyItsOwn(t *testing.T, scenario sim.Scenario, p processed) {
	for _, code := range []string{"client_bound", "rate_not_sustained", "client_server_mismatch"} {
		assert.Equal(t, code == scenario.Shows, len(p.windowsWith(code)) > 0, "%s in %v", code, p.Findings)
	}

	if scenario.Name == "overload" {
		assert.Equal(t, []string{"rate=150"}, p.windowsWith(scenario.Shows))
	} else {
		assert.Equal(t, scenario.Shows, p.Findings[0].Code, "%v", p.Findings)
	}
}

func TestAHealthyScenarioHasNoLimitAtAnyLoad(t *testing.T) {
	t.Parallel()
	for seed := range *scenarioSeeds {
		var loads []sim.Load
		for _, load := range []sim.Load{{Rate: 10}, {Rate: 40}, {Rate: 75}, {Concurrency: 5}, {Concurrency: 17}, {Concurrency: 96}} {
			load.Duration = 6 * time.Second
			load.Seed = seed + 1
			loads = append(loads, load)
		}

		p := process(t, simulateLoads(t, sim.Healthy, 0, loads).logDir)
		assert.Equal(t, slices.Repeat([]string{"-"}, len(loads)), p.limits(), "seed %d: %v", seed+1, p.Limits)
		assertPowerIsPlausible(t, p)
		for _, code := range []string{"batch_limit", "client_bound", "rate_not_sustained", "client_server_mismatch"} {
			assert.Empty(t, p.windowsWith(code), "seed %d: %v", seed+1, p.Findings)
		}
	}
}

func TestStrayTrafficMakesEnergyPerTokenAnEstimate(t *testing.T) {
	sweep := simulate(t, sim.StrayTraffic, 0, 32)
	p := process(t, sweep.logDir)
	w := p.Windows[0]
	assert.Contains(t, p.warnings(), "someone else shared the GPUs")
	assert.Equal(t, new("estimated"), w.EnergyGrade)
	assertTrueEnergy(t, sweep.trueJ[0], w)

	// The other client adds half as many requests.
	perToken := p.figuresOf(w)["joules_per_output_token"]
	assert.Equal(t, "estimated", perToken.Grade)
	assert.InEpsilon(t, *w.TotalGPUEnergyJ / *w.ClientOutputTokens, *perToken.High, 1e-9)
	assert.InEpsilon(t, *w.TotalGPUEnergyJ/(1.5**w.ClientOutputTokens), *perToken.Low, 0.05)
}

func TestAClockStepFlagsTheWindowsItTouches(t *testing.T) {
	for _, step := range []time.Duration{-time.Second, 500 * time.Millisecond} {
		p := process(t, simulate(t, sim.Healthy, step, 2, 4).logDir)
		assert.Equal(t, []string{"clock_step"}, p.Windows[0].MetricsReasons, step)
		assert.Contains(t, p.Windows[0].Warnings, "clock_step", step)
		assert.True(t, p.Windows[1].MetricsValid && p.Windows[1].PowerValid, step)
	}
}
