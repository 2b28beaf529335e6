// Package chart makes the charts of the report: the data that the page's script draws, and the bars that need no script.
// It also gives the links that lead to them.
package chart

import (
	"math"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// The bytes of the timelines. With the requests and the tables, the page stays under 5 MB.
const (
	serverBytes = 1_600_000
	gpuBytes    = 1_000_000
)

// Charts are all those of one run. Their JSON is what the page's script reads; times in it are seconds since StartUnix.
type Charts struct {
	StartUnix float64 `json:"startUnix"`
	LengthS   float64 `json:"length"`
	Windows   []Span  `json:"windows"`

	Sections []*Section  `json:"sections"`
	Requests []*Requests `json:"requests"`
	Plot     *Plot       `json:"plot"`

	Phases *Bars `json:"-"`
	// Bars are those that links lead to.
	Bars []*Bars `json:"-"`

	run     *run.Run
	points  *pointFinder
	startNS int64
	endNS   int64
	servers *timeline.Grid
	gpus    *timeline.Grid
}

// Read makes a run's charts. ranking has the run's points. Finish must follow the last call of Links.
func Read(r *run.Run, ranking *schema.Ranking) (*Charts, error) {
	inventory, err := r.TakeInventory()
	if err != nil {
		return nil, err
	}

	c := newCharts(r, inventory)
	if err := c.readServers(inventory.Servers); err != nil {
		return nil, err
	}
	if err := c.readGPUs(inventory.GPUs); err != nil {
		return nil, err
	}
	if err := c.readRequests(); err != nil {
		return nil, err
	}

	c.Windows = c.spans()
	c.points = newPointFinder(ranking)
	c.Plot = plotOfRun(r, ranking)
	c.Phases = phaseBars(r)
	return c, nil
}

func newCharts(r *run.Run, inventory *run.Inventory) *Charts {
	startNS, endNS := extent(r, inventory.GPUs)

	const gpuIntervalS = 1
	serverIntervalS := math.Inf(1)
	for _, server := range inventory.Servers {
		serverIntervalS = min(serverIntervalS, maybe.Or(server.IntervalS(startNS), serverIntervalS))
	}
	if len(inventory.GPUs) > 0 || !maybe.Known(serverIntervalS) { // each worker's power is drawn with its signals
		serverIntervalS = min(serverIntervalS, gpuIntervalS)
	}

	return &Charts{
		StartUnix: float64(startNS/1e6) / 1e3,
		LengthS:   float64((endNS-startNS)/1e6) / 1e3,
		Sections:  []*Section{},
		Requests:  []*Requests{},
		run:       r,
		startNS:   startNS,
		endNS:     endNS,
		servers:   timeline.NewGrid(startNS, endNS, serverIntervalS),
		gpus:      timeline.NewGrid(startNS, endNS, gpuIntervalS),
	}
}

// seconds gives a time as the page has it, to a millisecond.
func (c *Charts) seconds(ns int64) float64 { return math.Round(float64(ns-c.startNS)/1e6) / 1e3 }

// Finish puts the charts in order, and thins the timelines to the room that the page has for them.
func (c *Charts) Finish() {
	c.servers.Fit(serverBytes)
	c.gpus.Fit(gpuBytes)
	c.arrangeSections()

	c.Phases.finish()
	for _, bars := range c.Bars {
		bars.fill(c.run)
	}
}
