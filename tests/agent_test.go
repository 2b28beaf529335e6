package tests

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/standin"
	"srtscope/schema"
)

func eachSource(t *testing.T, test func(t *testing.T, source string)) {
	t.Parallel()
	for _, source := range []string{"dcgm", "nvml"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			test(t, source)
		})
	}
}

// gpuNode is a folder of stand-in libraries, which also takes their faults.
type gpuNode struct {
	t       testing.TB
	dir     string
	command []string
}

// newNode builds a library for each source. The other is an empty file, which hides a real one.
func newNode(t testing.TB, compiler string, flags []string, sources ...string) gpuNode {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "libdcgm.so.4"), "")
	testkit.Write(t, filepath.Join(dir, "libnvidia-ml.so.1"), "")
	for _, source := range sources {
		require.NoError(t, standin.Build(compiler, source, dir, flags...))
	}
	return gpuNode{t, dir, []string{"env", "LD_LIBRARY_PATH=" + dir, "STANDIN_FAULTS=" + dir, "srt-dcgm"}}
}

func node(t testing.TB, sources ...string) gpuNode { return newNode(t, "cc", nil, sources...) }

func (n gpuNode) with(variable string) gpuNode {
	n.command = slices.Insert(slices.Clone(n.command), 1, variable)
	return n
}

func (n gpuNode) fault(name string) (mend func()) {
	path := testkit.Write(n.t, filepath.Join(n.dir, name), "")
	return func() { require.NoError(n.t, os.Remove(path)) }
}

func (n gpuNode) run(args ...string) *program { return start(n.t, slices.Concat(n.command, args)...) }

type agent struct {
	*program
	address string
}

func (n gpuNode) serve(flags ...string) agent {
	p, serving := n.run(append(flags, "--listen", "127.0.0.1:0")...), regexp.MustCompile(`serving address=(\S+)\n|srt-dcgm: `)
	eventually(n.t, "the agent serves", func() bool { return serving.MatchString(p.stderr.String()) })
	address := serving.FindStringSubmatch(p.stderr.String())[1]
	require.NotEmpty(n.t, address, p.stderr.String())
	return agent{p, address}
}

func (a agent) get(path string) (status int, body string) {
	response, err := http.Get("http://" + a.address + path)
	require.NoError(a.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(a.t, err)
	return response.StatusCode, string(data)
}

// readings returns one GPU's values by the end of their names, and its labels.
func (a agent) readings(gpu string) (values map[string]float64, labels map[string]string) {
	_, body := a.get("/metrics")
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(body))
	require.NoError(a.t, err)
	values = map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			own := map[string]string{}
			for _, l := range m.GetLabel() {
				own[l.GetName()] = l.GetValue()
			}
			if own["gpu"] == gpu {
				values[strings.TrimPrefix(name, "DCGM_FI_DEV_")], labels = m.GetGauge().GetValue()+m.GetCounter().GetValue(), own
			}
		}
	}
	return values, labels
}

// await waits until GPU 0 has so many readings, and GPU 1 all eight.
func (a agent) await(count int) {
	eventually(a.t, "the readings change", func() bool {
		faulty, _ := a.readings("0")
		sound, _ := a.readings("1")
		return len(faulty) == count && len(sound) == 8
	})
}

func TestAgentServesDcgmExportersNamesAndUnits(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		a := node(t, source).with("STANDIN_MINORS=23").serve()
		values, labels := a.readings("3")
		assert.InDelta(t, 500, values["POWER_USAGE"], 60.001)
		assert.Greater(t, values["TOTAL_ENERGY_CONSUMPTION"], float64(1<<31), "large, and yet no blank")
		delete(values, "POWER_USAGE")
		delete(values, "TOTAL_ENERGY_CONSUMPTION")
		assert.Equal(t, map[string]float64{"GPU_UTIL": 87, "SM_CLOCK": 1980, "GPU_TEMP": 61, "FB_USED": 4096, "ENFORCED_POWER_LIMIT": 700, "CLOCKS_EVENT_REASONS": 1}, values)
		delete(labels, "Hostname")
		assert.Equal(t, map[string]string{
			"gpu": "3", "UUID": "GPU-simulated-3", "device": "nvidia3", "pci_bus_id": "000000FF:E3:00.0", "modelName": "Simulated GPU", "DCGM_FI_DRIVER_VERSION": "999.1",
		}, labels)

		renumbered, _ := a.readings("0")
		assert.Empty(t, renumbered, "the library's GPU 0 is the node's GPU 2")
		_, body := a.get("/metrics")
		assert.Contains(t, body, `srt_dcgm_info{source="`+source+`"`)
		for path, want := range map[string]int{"/health": 200, "/": 404, "/debug/pprof/": 404} {
			status, _ := a.get(path)
			assert.Equal(t, want, status, path)
		}
	})
}

func TestAgentLeavesOutWhatItCannotRead(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		n := node(t, source)
		a := n.serve("--interval", "200ms")
		faults := map[string]int{"blank0": 4, "lost0": 0, "hang0": 0}
		if source == "dcgm" {
			faults["frozen0"] = 0
		}
		for fault, left := range faults {
			mend := n.fault(fault)
			a.await(left)
			mend()
			a.await(8)
		}
		assert.Len(t, regexp.MustCompile(`gpu=0 .*POWER_USAGE`).FindAllString(a.stderr.String(), -1), 1, "logged once")

		mend := n.fault("hang0")
		a.await(0)
		require.NoError(t, a.Process.Signal(syscall.SIGTERM))
		a.exits(0)

		a = n.serve()
		a.await(0)
		assert.Contains(t, a.stderr.String(), "a GPU is left out", "it hangs from the start")
		mend()
		a.await(8)
	})
}

func TestAgentLingersWhileACollectorIsConnected(t *testing.T) {
	t.Parallel()
	n := node(t, "nvml")
	collector := &http.Client{Transport: &http.Transport{}}
	defer collector.CloseIdleConnections()
	read := func(a agent) {
		response, err := collector.Head("http://" + a.address + "/metrics")
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}

	a := n.serve("--linger", "1h")
	for range 2 { // SLURM's signal may come twice
		read(a)
		require.NoError(t, a.Process.Signal(syscall.SIGTERM))
		time.Sleep(100 * time.Millisecond) // for it to end, if it is going to
	}
	read(a)
	collector.CloseIdleConnections()
	a.exits(0)

	a = n.serve("--linger", "100ms")
	read(a)
	require.NoError(t, a.Process.Signal(syscall.SIGTERM))
	a.exits(0)
}

func TestAgentChoosesItsSource(t *testing.T) {
	t.Parallel()
	n := node(t, "dcgm", "nvml")
	assert.Contains(t, n.serve().stderr.String(), "source=dcgm")
	assert.Contains(t, n.serve("--source", "nvml").stderr.String(), "source=nvml")
	assert.Contains(t, n.serve("--host-engine", "/stand-in").stderr.String(), "source=dcgm")
	n.fault("noengine")
	assert.Regexp(t, "(?s)DCGM is not used.*source=nvml", n.serve().stderr.String())
}

func TestAgentFailsClearly(t *testing.T) {
	t.Parallel()
	sound := node(t, "nvml")
	for want, p := range map[string]*program{
		`(?s)libdcgm.*install DCGM.*libnvidia-ml.*install the NVIDIA driver`: node(t).run("--listen", "127.0.0.1:0"),
		`(?s)lacks dcgmWatchFields.*lacks nvmlDeviceGetPowerUsage`:           newNode(t, "cc", []string{"-DINCOMPLETE"}, "dcgm", "nvml").run("check"),
		`address already in use.*--listen`:                                   sound.run("--listen", sound.serve().address),
		`sees no GPU`:                                                        sound.with("STANDIN_MINORS=").run("check"),
	} {
		stderr := p.exits(1).stderr.String()
		assert.Regexp(t, want, stderr)
		assert.NotContains(t, stderr, "goroutine")
	}
}

func TestAgentCheck(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) {
		n := node(t, source)
		report := testkit.Decode[struct {
			Source, Driver string
			GPUs           []map[string]any
		}](t, n.run("check", "--json", "--duration", "5s").exits(0).stdout.String())
		assert.Equal(t, []any{source, "999.1", 2}, []any{report.Source, report.Driver, len(report.GPUs)})
		assert.InDelta(t, 0, report.GPUs[1]["difference_percent"], 1)
		assert.NotNil(t, report.GPUs[1]["power_refresh_s"])

		n.fault("miscount")
		assert.Contains(t, n.run("check", "--duration", "5s").exits(3).stdout.String(), "disagree by over 5%")
	})
}

func TestAgentToJoules(t *testing.T) {
	eachSource(t, func(t *testing.T, source string) { requireTrueEnergy(t, node(t, source), source) })
}

// requireTrueEnergy runs the agent, the collector, a window and srt-process power.
func requireTrueEnergy(t *testing.T, n gpuNode, source string) {
	_, port, err := net.SplitHostPort(n.serve().address)
	require.NoError(t, err)
	dir := t.TempDir()
	// Over one whole period of the curve, the age of the readings cancels out.
	run(t, powerRun(t, dir, required, []string{"--gpus", "agg=127.0.0.1:0,1", "--power-port", port}, sweep(t, dir, "1:20"))...)

	w := power(t, 0, dir).Windows[0]
	from, to := schema.Unix(*w.StartNS), schema.Unix(*w.EndNS)
	want := standin.EnergyJ(0, from, to) + standin.EnergyJ(1, from, to)
	t.Logf("%.1f J, true %.1f J", *w.TotalGPUEnergyJ, want)
	assert.InEpsilon(t, want, *w.TotalGPUEnergyJ, 0.01)
	assert.Equal(t, source == "nvml", slices.Contains(w.Warnings, "power_source_nvml"))
	assert.NotContains(t, strings.Join(w.Warnings, " "), "energy_counter")
	assert.Contains(t, testkit.Read(t, dir, "power/manifest.json"), "gpu_device_board_as_reported_by_"+source)
}
