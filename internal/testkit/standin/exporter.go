package standin

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"srtscope/internal/engine"
)

// Exporter stands in for dcgm-exporter on a host whose GPUs are always busy.
// Their power depends on the time alone, so EnergyJ gives the truth for any window.
type Exporter struct {
	Host string
	GPUs int
}

// ServeHTTP serves the readings of this moment.
func (e Exporter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	const driverLoaded = 9e8
	now := float64(time.Now().UnixNano()) / 1e9
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintln(w, engine.SimulatedMetric, 1)

	family := func(name, kind string, value func(index int) float64) {
		fmt.Fprintln(w, "# TYPE", name, kind)
		for i := range e.GPUs {
			fmt.Fprintf(w, "%s{gpu=\"%d\",UUID=\"GPU-simulated-%s-%d\",modelName=\"Simulated GPU\"} %f\n", name, i, e.Host, i, value(i))
		}
	}
	family("DCGM_FI_DEV_POWER_USAGE", "gauge", func(i int) float64 { return powerW(i, now) })
	family("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", "counter", func(i int) float64 { return math.Floor(1000 * EnergyJ(i, driverLoaded, now)) })
	family("DCGM_FI_DEV_GPU_UTIL", "gauge", func(int) float64 { return 90 })
	family("DCGM_FI_DEV_CLOCKS_EVENT_REASONS", "gauge", func(int) float64 { return 0 })
}
