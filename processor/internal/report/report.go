// Package report turns a Run, or the decision on a campaign, into one HTML file that opens offline.
// html/template escapes all text from users and servers, and the page's script only ever sets textContent.
package report

import (
	"io"
	"math"
	"time"

	"srtscope/internal/cli"
	"srtscope/processor/internal/analysis/decide"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/report/claim"
	"srtscope/processor/internal/report/table"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// runView is what run.html shows.
type runView struct {
	*schema.Summary
	SimulatedTag string
	Started      string
	Length       string

	Story  *claim.Story
	Charts *chart.Charts

	// Servers and Hosts may be nil.
	WindowTable, Servers, Hosts *table.Table
	Workers                     []*table.Table
	MoreWorkers                 int
	SettingTable, TargetTable   *table.Table
}

// Write renders the page of a run.
func Write(w io.Writer, r *run.Run) error {
	ranking, err := rankByEnergy(r)
	if err != nil {
		return err
	}
	charts, err := chart.Read(r, ranking)
	if err != nil {
		return err
	}
	story := claim.Tell(r, ranking, charts)
	charts.Finish()

	v := runView{
		Summary:      r.Summary,
		SimulatedTag: cli.SimulatedWords(r.Summary.Simulated, r.Summary.SimulatedPowerOnly),
		Story:        story,
		Charts:       charts,
		WindowTable:  table.Windows(r),
		Servers:      table.Servers(r),
		Hosts:        table.Hosts(r),
		SettingTable: table.Settings(r.Summary),
		TargetTable:  table.Targets(r),
	}
	v.Workers, v.MoreWorkers = table.Workers(r)
	if charts.StartUnix != 0 {
		v.Started = time.Unix(int64(math.Round(charts.StartUnix)), 0).UTC().Format(time.DateTime) + " UTC"
		v.Length = time.Duration(charts.LengthS * 1e9).Round(time.Second).String()
	}
	return pages.ExecuteTemplate(w, "run.html", v)
}

// rankByEnergy gives the run's points their means and intervals, as `best` does.
func rankByEnergy(r *run.Run) (*schema.Ranking, error) {
	query, err := decide.NewQuery(schema.ByEnergy, nil, decide.Prices{})
	if err != nil {
		return nil, err
	}

	config := decide.NewConfiguration(r.Summary.Name, query.Figures())
	config.Add("", r, nil)
	return decide.Best([]*decide.Configuration{config}, query)
}
