package sidecar

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"srtscope/internal/cli"
	"srtscope/schema"
)

const nothingCaptured = "NOTHING WAS CAPTURED"

// printSummary closes the run's log with a line per target, and what to do
// about those that gave nothing.
func (r *recording) printSummary() {
	counts, written := r.scraper.Counts()
	table := tabwriter.NewWriter(r.opts.Command.Stderr, 0, 0, 2, ' ', 0)
	defer table.Flush()

	fmt.Fprintf(table, "\nsrt-capture wrote %s to %s\n", cli.Size(written), r.opts.Scraper.Dir)
	fmt.Fprintln(table, "WORKER\tRANK\tENGINE\tSTORED\tFAILED\tSKIPPED\tDROPPED\tURL")
	var problems []string
	servers, useful := 0, 0
	for i, c := range counts {
		t := r.health.targets[i]
		fmt.Fprintf(table, "%s\t%d\t%s\t%d\t%d\t%d\t%d\t%s\n",
			c.Worker, c.Rank, cmp.Or(t.engine, "-"), c.Stored, c.Failed, c.Skipped, c.Dropped, c.URL)
		if t.problem != "" {
			problems = append(problems, fmt.Sprintf("%s at %s %s", c.Worker, c.URL, t.problem))
		} else if c.LastError != "" {
			problems = append(problems, fmt.Sprintf("%s at %s lost %d scrapes; the last error: %s",
				c.Worker, c.URL, c.Failed+c.Skipped+c.Dropped, c.LastError))
		}
		if c.Role != schema.RoleGPU {
			servers++
			if c.Stored > 0 && (t.sound || t.engine != "") {
				useful++
			}
		}
	}
	if r.opts.PlanErr != nil {
		problems = append(problems, noPlan+": "+r.opts.PlanErr.Error())
	}
	for _, problem := range append(problems, r.opts.Plan.Warnings...) {
		fmt.Fprintln(table, "WARNING:", cli.Plain(problem))
	}
	r.printPower(table)
	if r.health.simulated.Load() {
		fmt.Fprintln(table, "The deployment is simulated.")
	}
	// A run may measure power alone, and there may be more shards than targets.
	if useful == 0 && (servers > 0 || len(counts)+r.opts.Shard.Count == 0) {
		fmt.Fprintf(table, "ERROR: %s: no samples were stored from any of the %d targets\n", nothingCaptured, servers)
	}
}

func (r *recording) printPower(w io.Writer) {
	if r.audit == nil {
		return
	}
	if r.audit.Valid() {
		fmt.Fprintf(w, "Power is valid: %d GPUs, %d windows.\n", len(r.audit.Devices), len(r.audit.Windows))
		return
	}
	fmt.Fprintln(w, "WARNING: power is NOT valid:")
	for _, d := range schema.Fold(append(r.audit.AllFaults(), r.audit.Manifest.Own.Details...)) {
		fmt.Fprintf(w, "  %s: %s\n", d.Code, cli.Plain(d.Message))
	}
}
