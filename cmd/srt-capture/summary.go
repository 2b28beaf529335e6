package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"srtscope/dcgm/audit"
	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
	"srtscope/schema"
)

// printSummary closes a run's log with a line for each target, and what to do about those that gave nothing.
func printSummary(w io.Writer, opts sidecar.Options, s sidecar.Summary) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()

	fmt.Fprintf(table, "\nsrt-capture wrote %s to %s\n", cli.Size(s.BytesWritten), opts.Scraper.Dir)
	fmt.Fprintln(table, "WORKER\tRANK\tENGINE\tSTORED\tFAILED\tSKIPPED\tDROPPED\tURL")
	for _, t := range s.Targets {
		fmt.Fprintf(table, "%s\t%d\t%s\t%d\t%d\t%d\t%d\t%s\n",
			t.Worker, t.Rank, cmp.Or(t.Engine, "-"), t.Stored, t.Failed, t.Skipped, t.Dropped, t.URL)
	}

	for _, warning := range summaryWarnings(opts, s) {
		fmt.Fprintln(table, "WARNING:", cli.Plain(warning))
	}
	if s.Power != nil {
		printPower(table, s)
	}
	if s.Simulated {
		fmt.Fprintln(table, "The deployment is simulated.")
	}
	printIfNothingCaptured(table, opts, s)
}

func summaryWarnings(opts sidecar.Options, s sidecar.Summary) (warnings []string) {
	for _, t := range s.Targets {
		if t.Problem != "" {
			warnings = append(warnings, fmt.Sprintf("%s at %s %s", t.Worker, t.URL, t.Problem))
		} else if t.LastError != "" {
			lost := t.Failed + t.Skipped + t.Dropped
			warnings = append(warnings, fmt.Sprintf("%s at %s lost %d scrapes; the last error: %s", t.Worker, t.URL, lost, t.LastError))
		}
	}
	if opts.PlanErr != nil {
		warnings = append(warnings, sidecar.NoPlan+": "+opts.PlanErr.Error())
	}
	return append(warnings, opts.Plan.Warnings...)
}

func printPower(w io.Writer, s sidecar.Summary) {
	report, faults := s.Power, s.PowerFaults()
	switch {
	case report.Valid():
		fmt.Fprintf(w, "Power is valid: %d GPUs, %d windows.\n", len(report.Devices), max(s.Windows, len(report.Windows)))
	case len(faults) == 0:
		fmt.Fprintf(w, "Power was measured: %d GPUs, %d windows. None gave a concurrency, so the power package has nothing to publish.\n",
			len(report.Devices), s.Windows)
	case onlyInferredBounds(report):
		fmt.Fprintf(w, "Power was measured: %d GPUs, %d windows. Some have no exact bounds, so the power package cannot be published.\n",
			len(report.Devices), max(s.Windows, len(report.Windows)))
	default:
		fmt.Fprintln(w, "WARNING: power is NOT valid:")
		for _, d := range schema.Fold(slices.Concat(faults, report.Manifest.Own.Details)) {
			fmt.Fprintf(w, "  %s: %s\n", d.Code, cli.Plain(d.Message))
		}
	}
}

// onlyInferredBounds reports whether nothing else keeps the package from being valid.
func onlyInferredBounds(report *audit.Report) bool {
	otherFault := func(w *audit.Window) bool {
		inferred := w.File != nil && w.File.Inferred() && w.File.Status == schema.WindowCompleted
		return len(w.Faults) > 0 && !inferred
	}
	return len(report.Faults) == 0 && !slices.ContainsFunc(report.Windows, otherFault)
}

func printIfNothingCaptured(w io.Writer, opts sidecar.Options, s sidecar.Summary) {
	servers := 0
	for _, t := range s.Targets {
		if t.Role == schema.RoleGPU {
			continue
		}
		if t.Useful {
			return
		}
		servers++
	}

	// A run may measure power alone, and there may be more shards than targets.
	noneMeant := servers == 0 && (len(s.Targets) > 0 || opts.Shard.Count > 0)
	if !noneMeant {
		fmt.Fprintf(w, "ERROR: %s: no samples were stored from any of the %d targets\n", sidecar.NothingCaptured, servers)
	}
}
