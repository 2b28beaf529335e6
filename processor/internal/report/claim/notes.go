package claim

import (
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// notes tells those that say why a figure is an estimate apart from the others.
func (t *teller) notes() (estimates, others []*Claim) {
	for _, note := range t.Summary.Notes {
		windows, says := t.windowsOf(note)
		c := &Claim{Text: sentence(note)}
		if len(windows) == 0 {
			others = append(others, c)
			continue
		}

		where := strings.TrimSuffix(note, ": "+says)
		if len(windows) == len(t.Windows) && len(windows) > 1 {
			where = "every window"
		}
		c.Text = sentence("In " + where + ", " + says)
		if strings.Contains(says, "energy is an estimate") {
			estimates = append(estimates, t.link(c, []chart.Kind{chart.GPUPower, chart.Running}, windows[0], windows...))
		} else {
			others = append(others, t.link(c, ofServers, windows[0], windows...))
		}
	}
	return estimates, others
}

// windowsOf takes the names of windows off the front of a note, as in "c=4, c=8: what it says".
func (t *teller) windowsOf(note string) (places []chart.Place, says string) {
	rest := note
	for place, w := range t.Windows {
		for _, separator := range []string{", ", ": ", " and "} {
			if after, isNamed := strings.CutPrefix(rest, w.Name+separator); isNamed {
				places = append(places, chart.Place{Window: place})
				rest = after
				break
			}
		}
	}

	if !strings.HasSuffix(strings.TrimSuffix(note, rest), ": ") { // it counts further windows
		_, rest, _ = strings.Cut(rest, ": ")
	}
	return places, rest
}

// missing says what the run lacks, and how to get it next time.
func (t *teller) missing() (claims []*Claim) {
	if len(t.Windows) == 0 {
		claims = append(claims, &Claim{
			Text:   "No windows were marked, so there are no figures by load.",
			Remedy: "Run each load under `srt-capture window`, or give `srt-process --result`.",
		})
	}
	if c := missingMetrics(t.Summary.Targets); c != nil {
		claims = append(claims, c)
	}

	if !t.hasPower() {
		c := &Claim{
			Text:   "No power was measured, so there are no energy figures.",
			Remedy: "Use `srt-capture run --power`, or `srt-process --power-log`.",
		}
		if slices.ContainsFunc(t.Windows, hasHostEnergy) {
			c.Text = "The power of the GPUs was not measured."
		}
		claims = append(claims, c)
	}
	return claims
}

func (t *teller) hasPower() bool {
	wasMeasured := func(w *run.MeasuredWindow) bool { return w.EnergyGrade != nil } // by an earlier attempt
	return t.Summary.Power != nil || slices.ContainsFunc(t.Windows, wasMeasured)
}

func hasHostEnergy(w *run.MeasuredWindow) bool {
	return maybe.Known(maybe.Add(w.Figures.Value("cpu_energy_j"), w.Figures.Value("node_energy_j")))
}

func missingMetrics(targets []schema.TargetSummary) *Claim {
	var mostScrapes int64
	engineKnown := false
	for _, t := range targets {
		if schema.IsServerRole(t.Role) {
			mostScrapes = max(mostScrapes, t.Scrapes)
			engineKnown = engineKnown || t.Engine != nil
		}
	}

	switch {
	case mostScrapes == 0:
		return &Claim{
			Text:   "No metrics were captured, so nothing is known of queues, caches or limits.",
			Remedy: "Run the benchmark under `srt-capture run`, and check its targets with `srt-capture targets --probe`.",
		}
	case mostScrapes == 1:
		return &Claim{Text: "Only one scrape of each server was captured, and rates and latencies need two."}
	case !engineKnown:
		return &Claim{Text: "No server is of a known engine: its samples are in the tables, and it has no charts."}
	}
	return nil
}
