package sim

import (
	"fmt"
	"math"
	"net/http"

	"srtscope/internal/engine"
)

// gpuMetrics are what the exporter gives of each GPU, in dcgm-exporter's units.
var gpuMetrics = []struct {
	name  string
	kind  string
	value func(reading) float64
}{
	{engine.GPUPower, "gauge", func(r reading) float64 { return r.powerW }},
	{engine.GPUEnergy, "counter", func(r reading) float64 { return math.Floor(1000 * r.energyJ) }},
	// In whole percents, a GPU with one short prefill a second would read as idle.
	{engine.GPUUtilization, "gauge", func(r reading) float64 { return math.Round(10*r.utilizationPct) / 10 }},
	{engine.GPUSMClock, "gauge", func(r reading) float64 { return math.Round(r.clockMHz) }},
	{engine.GPUTemperature, "gauge", func(r reading) float64 { return math.Round(r.temperatureC) }},
	{engine.GPUThrottle, "gauge", func(r reading) float64 { return float64(r.throttleBits) }},
}

// exporter stands in for dcgm-exporter on one host.
type exporter struct {
	host string
	gpus []*gpu // by index
}

func (e exporter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	var readings []reading
	for _, g := range e.gpus {
		readings = append(readings, g.read())
	}

	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintln(w, engine.SimulatedMetric, 1)
	for _, metric := range gpuMetrics {
		fmt.Fprintln(w, "# TYPE", metric.name, metric.kind)
		for index, r := range readings {
			labels := fmt.Sprintf(`gpu="%d",UUID="GPU-simulated-%s-%d",modelName="Simulated GPU"`, index, e.host, index)
			fmt.Fprintf(w, "%s{%s} %f\n", metric.name, labels, metric.value(r))
		}
	}
}
