package chart

import (
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/analysis"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Where a request's time goes, as far as the client can tell.
const (
	toFirstToken    = "to the first token"
	afterFirstToken = "after it, by the client"
)

// phaseColours gives a phase the same colour in every window.
var phaseColours = map[string]int{
	analysis.InDecode:        0,
	analysis.Running:         0,
	afterFirstToken:          0,
	analysis.InQueue:         1,
	analysis.InDecodeQueue:   1,
	analysis.InPrefill:       2,
	analysis.InPrefillQueue:  3,
	analysis.InTransferQueue: 4,
	analysis.AtFrontend:      5,
	toFirstToken:             6,
}

// Phases is the chart of where a request's time goes.
var Phases Kind = phasesKind{}

type phasesKind struct{}

func (phasesKind) links(c *Charts, at Place) []Link {
	_, hasRow := slices.BinarySearchFunc(c.Phases.Rows, at.Window, func(row BarRow, window int) int { return row.Window - window })
	if !hasRow {
		return nil
	}

	c.Phases.linked[at.Window] = true
	return []Link{{Text: c.Phases.Title, Chart: c.Phases.ID, Window: at.Window}}
}

func phaseBars(r *run.Run) *Bars {
	bars := &Bars{ID: "bars-phases", Title: "Where a request's time goes", linked: map[int]bool{}}
	for place, phases := range analysis.Phases(r) {
		w := r.Windows[place]
		if phases == nil {
			bars.addRow(place, w, phasesByClient(w))
		} else {
			bars.addRow(place, w, phasesByServers(w, phases))
		}
	}
	return bars
}

func phasePart(where string, seconds float64) Part {
	return Part{Text: cli.Duration(seconds) + " " + where, Colour: phaseColours[where], value: seconds}
}

// phasesByServers gives a KV transfer a bar of its own, since it overlaps a queue.
func phasesByServers(w *run.MeasuredWindow, phases []analysis.Phase) []Bar {
	const leastS = 0.0001 // less is only the time that it takes to pass an empty queue

	var whole Bar
	for _, phase := range phases {
		if phase.Seconds >= leastS {
			whole = append(whole, phasePart(phase.Where, phase.Seconds))
		}
	}
	bars := []Bar{whole}

	const figure = "kv_transfer_time_mean_s"
	if grade, _ := w.Figures.GradeOf(figure); grade == schema.GradeMeasured && w.Figures.Value(figure) >= leastS {
		transfer := phasePart(analysis.InTransferQueue, w.Figures.Value(figure))
		transfer.Text = cli.Duration(transfer.value) + " for a KV transfer, which overlaps a queue"
		bars = append(bars, Bar{transfer})
	}
	return bars
}

func phasesByClient(w *run.MeasuredWindow) []Bar {
	firstS := w.Figures.Value("client_ttft_mean_s")
	restS := w.Figures.Value("client_e2e_mean_s") - firstS
	if !maybe.Known(restS) || restS < 0 {
		return nil
	}

	bar := Bar{phasePart(toFirstToken, firstS), phasePart(afterFirstToken, restS)}
	for i := range bar {
		bar[i].Grade, _ = w.Figures.GradeOf("client_e2e_mean_s")
	}
	return []Bar{bar}
}
