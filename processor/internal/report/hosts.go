package report

import (
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// hostColumns are the figures of CPU and node energy. The page shows those that some window has.
var hostColumns = []hostColumn{
	{"CPUs (J)", "cpu_energy_j"},
	{"CPUs, J per output token", "cpu_joules_per_output_token"},
	{"GPUs and CPUs, J per output token", "gpu_and_cpu_joules_per_output_token"},
	{"Whole nodes (J)", "node_energy_j"},
	{"Whole nodes, J per output token", "node_joules_per_output_token"},
}

type hostColumn struct{ Title, Figure string }

func knownHostColumns(windows []*run.MeasuredWindow) (columns []hostColumn) {
	for _, column := range hostColumns {
		hasFigure := func(w *run.MeasuredWindow) bool { return graded(w, column.Figure).Grade != "" }
		if slices.ContainsFunc(windows, hasFigure) {
			columns = append(columns, column)
		}
	}
	return columns
}

// gradedFigure is a figure with its grade and its bounds, as text.
type gradedFigure struct{ Grade, Value, Bounds string }

func graded(w *run.MeasuredWindow, name string) gradedFigure {
	shown := gradedFigure{Value: number(w.Figures.Value(name))}
	shown.Grade, _ = w.Figures.GradeOf(name)
	if shown.Grade == schema.GradeEstimated {
		shown.Value = "≈ " + shown.Value
	}
	if shown.Grade == schema.GradeEstimated || shown.Grade == schema.GradeMeasured {
		shown.Bounds = fmt.Sprintf("%s–%s", number(w.Figures.Low(name)), number(w.Figures.High(name)))
		if !maybe.Known(w.Figures.High(name)) {
			shown.Bounds = number(w.Figures.Low(name)) + " or more"
		}
	}
	return shown
}
