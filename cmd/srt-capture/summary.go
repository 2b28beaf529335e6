package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/internal/sidecar"
	"srtscope/schema"
)

// printSummary closes a run's log with a line for each target, and what to do about those that gave nothing.
func printSummary(w io.Writer, opts sidecar.Options, s sidecar.Summary) {
	table := cli.NewTable(w)
	defer table.Flush()

	table.Printf("\nsrt-capture wrote %s to %s\n", cli.Size(s.BytesWritten), opts.Scraper.Dir)
	table.Printf("WORKER\tRANK\tENGINE\tSTORED\tFAILED\tSKIPPED\tDROPPED\tURL\n")
	for _, t := range s.Targets {
		table.Printf("%s\t%d\t%s\t%d\t%d\t%d\t%d\t%s\n",
			t.Worker, t.Rank, cmp.Or(t.Engine, "-"), t.Stored, t.Failed, t.Skipped, t.Dropped, t.URL)
	}

	for _, warning := range summaryWarnings(opts, s) {
		table.Printf("WARNING: %s\n", warning)
	}
	if s.Power != nil {
		printPower(table, opts, s)
	}
	if s.Simulated {
		table.Printf("The deployment is simulated.\n")
	}
	printIfNothingCaptured(table, opts, s)
}

func summaryWarnings(opts sidecar.Options, s sidecar.Summary) (warnings []string) {
	for _, t := range s.Targets {
		if t.Problem != "" {
			warnings = append(warnings, fmt.Sprintf("%s at %s %s", t.Worker, t.URL, t.Problem))
		} else if t.LastError != "" {
			lost := reason.HowMany(t.Failed+t.Skipped+t.Dropped, "scrape")
			warnings = append(warnings, fmt.Sprintf("%s at %s lost %s; the last error: %s", t.Worker, t.URL, lost, t.LastError))
		}
	}
	if opts.PlanErr != nil {
		warnings = append(warnings, sidecar.NoPlan+": "+opts.PlanErr.Error())
	}
	if opts.KeyErr != nil {
		warnings = append(warnings, sidecar.NoKey+": "+opts.KeyErr.Error())
	}
	if s.MissingShards != "" {
		warnings = append(warnings, sidecar.ShardsMissing+": the command started without "+s.MissingShards)
	}
	return append(warnings, opts.Plan.Warnings...)
}

func printPower(table *cli.Table, opts sidecar.Options, s sidecar.Summary) {
	report := s.Power
	faults := s.PowerFaults()
	gpus := reason.HowMany(len(report.Devices), "GPU")
	windows := reason.HowMany(max(s.Windows, len(report.Windows)), "window")

	switch {
	case report.Valid():
		table.Printf("Power is valid: %s, %s.\n", gpus, windows)
	case len(faults) == 0:
		table.Printf("Power was measured: %s, %s. None gave a concurrency, so the power package has nothing to publish.\n",
			gpus, reason.HowMany(s.Windows, "window"))
	case opts.Attached && onlyWindowsMissing(s):
		table.Printf("Power was measured: %s. srt-process takes the windows from the client's results.\n", gpus)
	case s.OnlyInferredBounds():
		table.Printf("Power was measured: %s, %s. %s no exact bounds, so the power package cannot be published.\n",
			gpus, windows, reason.OneOrMany(max(s.Windows, len(report.Windows)), "It has", "Some have"))
	default:
		table.Printf("WARNING: power is NOT valid:\n")
		for _, d := range schema.Fold(withNotes(faults, report.Manifest.Own.Details)) {
			table.Printf("  %s: %s\n", d.Code, d.Message)
		}
	}
}

// withNotes adds the collector's notes to the audit's faults. A note on a code that is a fault already joins that fault's line.
func withNotes(faults, notes []schema.Detail) []schema.Detail {
	details := slices.Clone(faults)
	for _, note := range notes {
		i := slices.IndexFunc(faults, func(fault schema.Detail) bool { return fault.Code == note.Code })
		switch {
		case i < 0:
			details = append(details, note)
		case !strings.Contains(details[i].Message, note.Message):
			details[i].Message += " (" + note.Message + ")"
		}
	}
	return details
}

// onlyWindowsMissing reports whether the readings are sound, and nobody marked a window.
func onlyWindowsMissing(s sidecar.Summary) bool {
	otherFault := func(fault schema.Detail) bool { return fault.Code != schema.WindowMissing }
	return s.Windows == 0 && !slices.ContainsFunc(s.PowerFaults(), otherFault)
}

func printIfNothingCaptured(table *cli.Table, opts sidecar.Options, s sidecar.Summary) {
	servers := 0
	for _, t := range s.Targets {
		if !schema.IsServerRole(t.Role) {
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
		targets := reason.OneOrMany(servers, "the one target", fmt.Sprintf("any of the %d targets", servers))
		table.Printf("ERROR: %s: no samples were stored from %s\n", sidecar.NothingCaptured, targets)
	}
}
