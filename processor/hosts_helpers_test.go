package processor

import (
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// hostTargets has the body of each host target in each second, by its address. An empty body is a failed scrape.
type hostTargets []struct {
	address string
	body    func(second int) string
}

// hostRun is a simulated run of 40 s, with a window from 10.5 s to 30.5 s in which the client got 500 tokens.
type hostRun struct {
	hosts hostTargets
	// workers has the host of each worker's URL. Each is scraped.
	workers []string
	// gpus has the host of each worker's GPU.
	gpus []string
	// gpuWatts gives the run a power package, whose one GPU on the host "n" draws that much on average.
	gpuWatts float64
	more     files
}

func oneHost(body func(second int) string) hostRun {
	return hostRun{hosts: hostTargets{{"n:9100", body}}}
}

func (r hostRun) write(t *testing.T) string {
	const last = 40
	window := powerkit.Window{Concurrency: 4, From: 10.5, To: 30.5}

	dir := t.TempDir()
	if r.gpuWatts > 0 {
		gpu := powerkit.GPU{Roles: []string{"agg"}, Watts: wobbling(r.gpuWatts)}
		dir = powerkit.New(t, last, []powerkit.GPU{gpu}, window).Seal().LogDir
	} else {
		window.Write(t, dir)
	}

	var plan schema.Plan
	var bodies []func(int) string
	add := func(role string, number int, address string, body func(int) string) {
		parsed, err := url.Parse("http://" + address)
		require.NoError(t, err)
		plan.Targets = append(plan.Targets, schema.Target{
			URL: parsed.String(), Role: role, Worker: fmt.Sprint(role, "-", number), Host: parsed.Hostname(),
		})
		bodies = append(bodies, body)
	}
	for i, host := range r.hosts {
		add(schema.RoleHost, i, host.address, host.body)
	}
	for i, host := range r.workers {
		add(schema.RoleAgg, i, fmt.Sprint(host, ":", 8000+i), server("vllm:num_requests_running 4"))
	}
	for i, host := range r.gpus {
		plan.GPUs = append(plan.GPUs, schema.GPU{Host: host, Index: i, Role: schema.RoleAgg, Worker: fmt.Sprint("agg-", i)})
	}

	var answers, failures []byte
	for second := range last + 1 {
		for i, target := range plan.Targets {
			record := schema.NewRecord(target)
			record.TimestampNS = ns(float64(second))
			if body := bodies[i](second); body != "" {
				answers = record.AppendLine(answers, []byte(body))
			} else {
				record.Error = "connection refused"
				failures = record.AppendLine(failures, nil)
			}
		}
	}
	if len(plan.Targets) > 0 {
		capture := schema.Capture{Plan: plan, Host: "head", IntervalS: 1, StartedNS: ns(0), StoppedNS: new(ns(last))}
		files{"raw_prometheus.jsonl": string(answers), "scrape_errors.jsonl": string(failures), "capture.json": testkit.JSON(t, capture)}.writeInto(t, dir)
	}
	return r.more.writeInto(t, dir)
}

func (r hostRun) process(t *testing.T) processed { return process(t, r.write(t)) }

// wobbling is a watt above and below its mean in turn, so that it is not stale.
func wobbling(watts float64) func(int) float64 {
	return func(second int) float64 { return watts + float64(2*(second%2)-1) }
}

// zone returns the bodies of a RAPL counter as node_exporter serves it by default.
func zone(name, folder string, joules func(second int) float64) func(int) string {
	return func(second int) string {
		return fmt.Sprintf("node_rapl_%s_joules_total{index=\"0\",path=\"/sys/class/powercap/%s\"} %v\n", name, folder, joules(second))
	}
}

func countingAt(watts float64) func(int) float64 {
	return func(second int) float64 { return 100_000 + watts*float64(second) }
}

func cpuOf(watts float64) func(int) string { return zone("package", "intel-rapl:0", countingAt(watts)) }

// wattsOf returns the bodies of a gauge.
func wattsOf(series string, watts func(int) float64) func(int) string {
	return func(second int) string { return fmt.Sprintln(series, watts(second)) }
}

func bmcOf(watts float64) func(int) string {
	return wattsOf("ipmi_dcmi_power_consumption_watts", wobbling(watts))
}

func graceOf(socket int, kind string, watts float64) func(int) string {
	return wattsOf(fmt.Sprintf(`cpu_power_acpi_watts{socket="%d",type=%q}`, socket, kind), wobbling(watts))
}

// silentFrom leaves out the bodies of some seconds.
func silentFrom(first, last int, body func(int) string) func(int) string {
	return func(second int) string {
		if first <= second && second <= last {
			return ""
		}
		return body(second)
	}
}

func (p processed) hostFigure(name string) schema.FigureRow {
	return p.allFigures()[[2]string{"", name}]
}

// graded prints a figure of the deployment as "value grade reasons", or "-" if it is unknown.
func (p processed) graded(name string) string {
	row := p.hostFigure(name)
	return strings.TrimSpace(strings.Join(append([]string{shown(row.Value), row.Grade}, row.Reasons...), " "))
}

// assertHolds wants the truth, and the value, between a figure's bounds.
func assertHolds(t *testing.T, row schema.FigureRow, truth float64) {
	t.Helper()
	require.NotNil(t, row.Low, "low")
	require.NotNil(t, row.High, "high")
	rounding := 1e-6 * math.Abs(truth)
	assert.LessOrEqual(t, *row.Low, min(truth+rounding, *row.Value))
	assert.GreaterOrEqual(t, *row.High, max(truth-rounding, *row.Value))
	assert.GreaterOrEqual(t, *row.Low, 0.0)
}
