package standin

import "math"

// Every GPU draws meanW + swingW * sin(2*pi*t/periodS + its index), at Unix time t. testdata/gpus.h has the same curve.
const (
	meanW   = 500.0
	swingW  = 60.0
	periodS = 20.0
)

// EnergyJ returns the true energy of a GPU between two Unix times.
func EnergyJ(index int, from, to float64) float64 {
	return meanW*(to-from) - swingW*periodS/(2*math.Pi)*(math.Cos(phase(index, to))-math.Cos(phase(index, from)))
}

func powerW(index int, unix float64) float64 {
	return meanW + swingW*math.Sin(phase(index, unix))
}

func phase(index int, unix float64) float64 {
	return 2*math.Pi*math.Mod(unix, periodS)/periodS + float64(index)
}
