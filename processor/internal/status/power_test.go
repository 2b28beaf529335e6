package status

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/procid"
	"srtscope/internal/window"
	"srtscope/schema"
)

const samplesName = "power/samples.csv"

// samples gives each host two GPUs, which draw 500 and 600 W, and the number of the second on top.
func samples(first, last int, hosts ...string) string {
	var rows strings.Builder
	for second := first; second <= last; second++ {
		for _, host := range hosts {
			for gpu := range 2 {
				fmt.Fprintf(&rows, "1,%d,%d,%s,%d,GPU-%[3]s-%d,%d\n", ns(float64(second))/1e9, second, host, gpu, 500+100*gpu+second)
			}
		}
	}
	return rows.String()
}

// withGPUs is a capture up to second 20, whose plan has two GPUs on each of node0 and node1.
func withGPUs(name, content string) files {
	c := sidecarOf(0, worker(0))
	c.Plan.GPUs = []schema.GPU{{Host: "node0"}, {Host: "node0", Index: 1}, {Host: "node1"}, {Host: "node1", Index: 1}}
	return files{"capture.json": c, rawName: steady(0, 20, worker(0)), name: content}
}

func TestPowerAddsUpTheLastReadingOfEachGPU(t *testing.T) {
	t.Parallel()
	header := strings.Join(schema.SamplesHeader(1), ",") + "\n"
	rows := header + samples(0, 19, "node0", "node1", "unplanned") + samples(20, 20, "node0")
	s := withGPUs(samplesName, rows).at(t, 20)
	assert.Equal(t, 520.0+620+519+619, *s.TotalGPUPowerW)
	assert.Equal(t, 4, s.GPUs)
	assert.Empty(t, s.SilentGPUNodes)
}

func TestATornRowIsNoReading(t *testing.T) {
	t.Parallel()
	row, _, _ := strings.Cut(samples(20, 20, "node0"), "\n")
	for cut := range len(row) + 1 {
		for _, after := range []string{"", "\x00\x00"} {
			s := withGPUs(samplesName, samples(0, 19, "node0", "node1")+row[:cut]+after).at(t, 20)
			assert.Equal(t, 2*(519.0+619), *s.TotalGPUPowerW, row[:cut])
		}
	}
}

func TestOneSilentNodeMakesPowerUnknown(t *testing.T) {
	t.Parallel()
	assert.NotNil(t, withGPUs(samplesName, samples(0, 15, "node0", "node1")+samples(16, 20, "node0")).at(t, 20).TotalGPUPowerW)

	for rows, silent := range map[string][]string{
		samples(0, 14, "node0", "node1") + samples(15, 20, "node0"): {"node1"},
		samples(0, 20, "node1"):          {"node0"},
		samples(0, 14, "node0", "node1"): {"node0", "node1"},
	} {
		s := withGPUs(samplesName, rows).at(t, 20)
		assert.Nil(t, s.TotalGPUPowerW)
		assert.Equal(t, silent, s.SilentGPUNodes)
	}
}

func TestWithoutSamplesPowerComesFromTheExporters(t *testing.T) {
	t.Parallel()
	var lines string
	for second := range 21 {
		for _, host := range []string{"node0", "node1"} {
			exporter := schema.Target{URL: "http://" + host + ":9401", Role: schema.RoleGPU, Worker: host, Host: host}
			const series = "DCGM_FI_DEV_POWER_USAGE{gpu=\"%d\",UUID=\"%s-%[1]d\"} %[3]d\n"
			lines += line(exporter, float64(second), fmt.Sprintf(series, 0, host, 100+second)+fmt.Sprintf(series, 1, host, 200), "")
		}
	}
	s := withGPUs("raw_dcgm.jsonl.zst", framed(t, lines, 10)).at(t, 20)
	assert.Equal(t, 2*(120.0+200), *s.TotalGPUPowerW)
	assert.Len(t, s.Targets, 1)
}

func TestAnEarlierAttemptsPowerIsLeftOut(t *testing.T) {
	t.Parallel()
	fs := withGPUs(samplesName, samples(0, 20, "node0", "node1"))
	fs["capture.2.json"] = sidecarOf(21, worker(0))
	s := fs.at(t, 22)
	assert.Nil(t, s.TotalGPUPowerW)
	assert.Empty(t, s.SilentGPUNodes)
}

func TestWhetherAnExporterIsRecorded(t *testing.T) {
	t.Parallel()
	assert.True(t, withGPUs("gpu.csv", "timestamp, index, power.draw [W]\n").at(t, 20).NoExporter)

	exporter := schema.Target{URL: "http://node0:9401", Role: schema.RoleGPU, Worker: "node0", Host: "node0"}
	assert.False(t, files{"capture.json": sidecarOf(0, worker(0), exporter)}.at(t, 1).NoExporter, "it has not answered yet")

	fs := withGPUs(samplesName, samples(0, 20, "node0"))
	assert.False(t, fs.at(t, 20).NoExporter)

	fs["capture.2.json"] = sidecarOf(21, worker(0))
	assert.True(t, fs.at(t, 22).NoExporter, "only an earlier attempt had one")
}

func TestTheOpenWindowHasTheLoadThatItWasGiven(t *testing.T) {
	t.Parallel()
	labels := map[string]string{"set": "long chat", "cache": "warm"}
	for want, given := range map[string]window.Record{
		``:                               {},
		`c=8`:                            {Concurrency: 8},
		`cache=warm set="long chat"`:     {Labels: labels},
		`c=8 cache=warm set="long chat"`: {Concurrency: 8, Labels: labels},
	} {
		record := window.Record{
			Version: 1, Format: "srtscope.window", RecordedNS: ns(2), Status: schema.WindowRunning,
			Concurrency: given.Concurrency, Labels: given.Labels,
		}
		fs := files{"capture.json": sidecarOf(0, worker(0)), "windows/result-2.json": record}
		assert.Equal(t, want, fs.at(t, 3).WindowLoad)
	}

	theirs := schema.Window{ExpectedWindow: schema.ExpectedWindow{Concurrency: 4}, Status: schema.WindowRunning, StartUnix: schema.Unix(ns(2))}
	assert.Equal(t, "c=4", files{"capture.json": sidecarOf(0, worker(0)), "power/windows/w.json": theirs}.at(t, 3).WindowLoad)
}

func TestTheOpenWindow(t *testing.T) {
	t.Parallel()
	recorded := func(second float64, status string) window.Record {
		return window.Record{Version: 1, Format: "srtscope.window", RecordedNS: ns(second), Status: status}
	}
	fs := files{
		"capture.json": sidecarOf(0, worker(0)), rawName: steady(0, 20, worker(0)),
		"windows/c1.json": recorded(2, schema.WindowFailed), "windows/c2.json": recorded(5, schema.WindowRunning),
	}
	s := fs.at(t, 20)
	assert.Equal(t, "c2 15", orDash(s.Window)+" "+orDash(s.WindowAgeS))

	fs["capture.2.json"] = sidecarOf(30, worker(0))
	assert.Nil(t, fs.at(t, 31).Window, "a killed attempt left it running")

	fs["power/windows/c8.json"] = schema.Window{Status: schema.WindowRunning, StartUnix: schema.Unix(ns(32))}
	fs["power/windows/torn.json"] = `{"status": "running"`
	assert.Equal(t, "c8", orDash(fs.at(t, 33).Window))

	fs["capture.2.json"] = stopped(sidecarOf(30, worker(0)), 34)
	assert.Nil(t, fs.at(t, 35).Window)
}

func TestADeadCaptureShowsAKilledWindowOnlyIfNoneFollowedIt(t *testing.T) {
	t.Parallel()
	gone := procid.Self()
	gone.StartTicks--
	fs := files{
		"capture.json": sidecarOf(0, worker(0)), rawName: steady(0, 20, worker(0)),
		"windows/c1.json": window.Record{Version: 1, Format: "srtscope.window", RecordedNS: ns(2), Status: schema.WindowRunning, Process: gone},
	}
	assert.Nil(t, fs.at(t, 20).Window)
	assert.Equal(t, "c1", orDash(fs.at(t, 100).Window))

	fs["windows/c2.json"] = window.Record{Version: 1, Format: "srtscope.window", RecordedNS: ns(5), Status: schema.WindowFailed}
	assert.Nil(t, fs.at(t, 100).Window)
}

func TestPowerFromAMDsExporterCountsOneName(t *testing.T) {
	t.Parallel()
	var body, lines string
	for gpu := range 2 {
		for name, watts := range map[string]int{"package_power": 0, "average_package_power": 300, "power_usage": 310} {
			body += fmt.Sprintf("amd_gpu_%s{gpu_id=\"%d\",serial_number=\"\"} %d\n", name, gpu, watts)
		}
	}
	for second := range 21 {
		for _, host := range []string{"node0", "node1"} {
			lines += line(schema.Target{URL: "http://" + host + ":5000", Role: schema.RoleGPU, Worker: host, Host: host}, float64(second), body, "")
		}
	}
	assert.Equal(t, 4*300.0, *withGPUs("raw_dcgm.jsonl", lines).at(t, 20).TotalGPUPowerW)
}
