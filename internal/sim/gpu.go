package sim

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"srtscope/internal/engine"
)

// Every GPU draws meanW + swingW * sin(2*pi*t/periodS + its index), at Unix time t.
const (
	meanW   = 500.0
	swingW  = 60.0
	periodS = 20.0
)

// PowerW returns the true power of a GPU.
func PowerW(index int, unix float64) float64 { return meanW + swingW*math.Sin(phase(index, unix)) }

// EnergyJ returns the true energy of a GPU between two Unix times.
func EnergyJ(index int, from, to float64) float64 {
	return meanW*(to-from) - swingW*periodS/(2*math.Pi)*(math.Cos(phase(index, to))-math.Cos(phase(index, from)))
}

func phase(index int, unix float64) float64 {
	return 2*math.Pi*math.Mod(unix, periodS)/periodS + float64(index)
}

type gpu struct {
	index    int
	slowedBy float64
}

// exporter stands in for dcgm-exporter on one host.
type exporter struct {
	host string
	gpus []gpu
}

func (e exporter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	const driverLoaded = 9e8
	now := float64(time.Now().UnixNano()) / 1e9
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintln(w, engine.SimulatedMetric, 1)
	family := func(name, kind string, value func(gpu) float64) {
		fmt.Fprintln(w, "# TYPE", name, kind)
		for _, g := range e.gpus {
			fmt.Fprintf(w, "%s{gpu=\"%d\",UUID=\"GPU-simulated-%s-%d\",modelName=\"Simulated GPU\"} %f\n", name, g.index, e.host, g.index, value(g))
		}
	}
	family("DCGM_FI_DEV_POWER_USAGE", "gauge", func(g gpu) float64 { return PowerW(g.index, now) })
	family("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", "counter", func(g gpu) float64 { return math.Floor(1000 * EnergyJ(g.index, driverLoaded, now)) })
	family("DCGM_FI_DEV_GPU_UTIL", "gauge", func(gpu) float64 { return 90 })
	family("DCGM_FI_DEV_CLOCKS_EVENT_REASONS", "gauge", func(g gpu) float64 { return g.slowedBy })
}
