package processor

import (
	"fmt"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// hostNotes show the energy of CPUs and nodes, whose figures have no column. Each is "" if there is nothing to say.
func hostNotes(r *run.Run) []string {
	notes := []string{
		hostNote(r, "CPU energy", "cpu_energy_j", "cpu_joules_per_output_token", "gpu_and_cpu_joules_per_output_token"),
		hostNote(r, "energy of the whole nodes", "node_energy_j", "node_joules_per_output_token", ""),
	}

	for _, why := range []*reason.Reason{reason.HostCounterWrapped, reason.HostReadingsSparse, reason.NodePowerAveraged} {
		limited := windowsWith(r, func(w *run.MeasuredWindow) bool {
			_, ofCPUs := w.Figures.GradeOf("cpu_energy_j")
			_, ofNodes := w.Figures.GradeOf("node_energy_j")
			return slices.Contains(slices.Concat(ofCPUs, ofNodes), why.Code)
		})
		notes = append(notes, noteOn(limited, fmt.Sprintf("%s (%s)", why.Meaning, why.Code)))
	}
	return notes
}

// hostNote takes the names of three figures. The last may be "".
func hostNote(r *run.Run, title, joules, perToken, withGPUs string) string {
	var parts []string
	for _, w := range r.Windows {
		switch grade, _ := w.Figures.GradeOf(joules); grade {
		case "":
			continue
		case schema.GradeInvalid:
			parts = append(parts, "INVALID at "+w.Name)
			continue
		}

		part := fmt.Sprintf("%s J at %s", shownFigure(w, joules), w.Name)
		if text := shownFigure(w, perToken); text != "" {
			part += ", " + text + " J/token"
		}
		if withGPUs != "" && shownFigure(w, withGPUs) != "" {
			part += ", " + shownFigure(w, withGPUs) + " with the GPUs"
		}
		parts = append(parts, part)
	}
	return figuresNote(title, parts, maxHostWindows)
}

// shownFigure marks an estimate, and returns "" for a figure that is unknown or invalid.
func shownFigure(w *run.MeasuredWindow, name string) string {
	text := cli.Number(maybe.Ptr(w.Figures.Value(name)))
	switch grade, _ := w.Figures.GradeOf(name); grade {
	case schema.GradeMeasured:
		return text
	case schema.GradeEstimated:
		return "~" + text
	}
	return ""
}
