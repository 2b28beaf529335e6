package report

import (
	"fmt"
	"maps"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
)

const powerTitle = "Power per GPU (W)"

// The types that report.js reads.
type (
	roleCharts struct {
		Role    string   `json:"role"`
		Workers []string `json:"workers"`
		Charts  []chart  `json:"charts"`
	}
	chart struct {
		Title string `json:"title"`
		Lines []line `json:"lines"`
	}
	line struct {
		Worker string          `json:"worker"`
		Label  string          `json:"label"`
		Values timeline.Values `json:"values"`
	}
)

// chartsByRole gathers lines, chart by chart.
type chartsByRole map[string]*roleCharts

// byRole returns the charts that have any line.
func (t *timelines) byRole() []roleCharts {
	roles := chartsByRole{}
	for i, signal := range signalCharts {
		for place, server := range t.servers {
			role, worker := server.Name()
			roles.add(role, signal.title, line{worker, labelOf(server), t.signals[place][i].Values()})
		}
	}

	for _, worker := range slices.Sorted(maps.Keys(t.power)) {
		roles.add(sectionOf(worker), powerTitle, line{worker, worker, t.power[worker].Values()})
	}
	return roles.sorted()
}

// labelOf tells the processes of a worker apart.
func labelOf(server run.Server) string {
	switch {
	case server.KnownAs != "":
		return server.KnownAs + " at " + server.Worker
	case maybe.Of(server.Rank) > 0:
		return fmt.Sprintf("%s rank %d", server.Worker, *server.Rank)
	}
	return server.Worker
}

func (roles chartsByRole) add(role, title string, l line) {
	if l.Values == nil {
		return
	}
	if roles[role] == nil {
		roles[role] = &roleCharts{Role: role}
	}

	r := roles[role]
	if len(r.Charts) == 0 || r.Charts[len(r.Charts)-1].Title != title {
		r.Charts = append(r.Charts, chart{Title: title})
	}
	last := &r.Charts[len(r.Charts)-1]
	last.Lines = append(last.Lines, l)
	r.Workers = append(r.Workers, l.Worker)
}

func (roles chartsByRole) sorted() []roleCharts {
	all := []roleCharts{}
	for _, role := range slices.SortedFunc(maps.Keys(roles), stats.CompareRoles) {
		r := *roles[role]
		slices.SortFunc(r.Workers, stats.CompareWorkers)
		r.Workers = slices.Compact(r.Workers)
		all = append(all, r)
	}
	return all
}
