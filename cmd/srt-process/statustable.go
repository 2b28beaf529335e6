package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// maxNamed is how many workers or nodes one line names.
const maxNamed = 5

func printStatus(w io.Writer, dir string, s *schema.Status) error {
	table := cli.NewTable(w)
	table.Printf("%s%s: %s\n", dir, simulatedMark(s.Simulated), describeCapture(s))
	table.Printf("Window: %s\n", describeWindow(s))
	table.Printf("Power:  %s\n", describePower(s))

	printList(table, "Dead", deadSidecars(s))
	printList(table, "Down", downTargets(s))
	printList(table, "Warnings", s.Warnings)

	if len(s.Targets) > maxListed {
		printRoles(table, s.Targets)
	} else if len(s.Targets) > 0 {
		printTargets(table, s.Targets)
	}
	return table.Flush()
}

func describeCapture(s *schema.Status) string {
	text := s.State
	if s.State != schema.CaptureRunning && s.LastRecordAgeS != nil {
		text += fmt.Sprintf(", last record %s ago", age(s.LastRecordAgeS))
	}

	up, down := countUp(s.Targets)
	targets := reason.HowMany(len(s.Targets), "target")
	switch {
	case len(s.Targets) == 0:
		return text + "; no targets"
	case up+down < len(s.Targets):
		text += fmt.Sprintf("; %d of %s up, %d unknown", up, targets, len(s.Targets)-up-down)
	default:
		text += fmt.Sprintf("; %d of %s up", up, targets)
	}

	if s.State != schema.CaptureRunning {
		text += " at its end"
	}
	return text
}

func countUp(targets []schema.TargetStatus) (up, down int) {
	for _, t := range targets {
		if t.Down() {
			down++
		} else if t.Up != nil {
			up++
		}
	}
	return up, down
}

func describeWindow(s *schema.Status) string {
	if s.Window == nil {
		return "none is open"
	}
	if s.WindowLoad == "" {
		return fmt.Sprintf("%s, opened %s ago; its load is not known until the client ends", *s.Window, age(s.WindowAgeS))
	}
	return fmt.Sprintf("%s (%s), opened %s ago", *s.Window, s.WindowLoad, age(s.WindowAgeS))
}

func describePower(s *schema.Status) string {
	switch {
	case s.TotalGPUPowerW != nil:
		return fmt.Sprintf("%s W on %s", cli.Number(s.TotalGPUPowerW), reason.HowMany(s.GPUs, "GPU"))
	case len(s.SilentGPUNodes) > 0:
		return "unknown: no fresh reading from " + someOf(s.SilentGPUNodes)
	case s.NoExporter:
		return "no exporter is recorded; power logs are not checked here"
	}
	return "no readings"
}

func deadSidecars(s *schema.Status) (lines []string) {
	for _, sidecar := range s.Sidecars {
		if sidecar.State != schema.CaptureDead {
			continue
		}

		name := "the sidecar"
		if sidecar.File == "" {
			name = "the scraper"
		} else if sidecar.Shard != "" {
			name = "shard " + sidecar.Shard
		}
		if sidecar.Host != "" {
			name += " on " + sidecar.Host
		}
		lines = append(lines, name+": "+sidecar.Reason)
	}
	return lines
}

// downTargets tells each cause once, with the targets that it has taken down.
func downTargets(s *schema.Status) (lines []string) {
	var causes []string
	byCause := map[string][]schema.TargetStatus{}
	for _, t := range s.Targets {
		if !t.Down() {
			continue
		}
		cause := withoutAddress(*t.Error)
		if byCause[cause] == nil {
			causes = append(causes, cause)
		}
		byCause[cause] = append(byCause[cause], t)
	}

	for _, cause := range causes {
		targets := byCause[cause]
		if len(targets) == 1 {
			lines = append(lines, fmt.Sprintf("%s at %s: %s", targetName(targets[0]), targets[0].URL, *targets[0].Error))
			continue
		}

		var names []string
		for _, t := range targets {
			names = append(names, targetName(t))
		}
		lines = append(lines, someOf(names)+": "+cause)
	}
	return lines
}

// withoutAddress leaves of "dial tcp 10.0.0.1:80: connect: connection refused" what other targets may share.
func withoutAddress(message string) string {
	if _, cause, found := strings.Cut(message, ": connect: "); found {
		return cause
	}
	return message
}

func someOf(names []string) string { return reason.ListNamesUpTo(names, maxNamed) }

func targetName(t schema.TargetStatus) string {
	if t.Rank != nil && *t.Rank > 0 {
		return fmt.Sprintf("%s rank %d", t.Worker, *t.Rank)
	}
	return t.Worker
}

func printTargets(table *cli.Table, targets []schema.TargetStatus) {
	table.Printf("\nWORKER\tSTATE\tLAST ANSWER\tTOKENS/S\tRUNNING\tWAITING\tURL\n")
	for _, t := range targets {
		state := "up"
		if t.Down() {
			state = "DOWN"
		} else if t.Up == nil {
			state = "unknown"
		}

		answered := "-"
		if t.LastAnswerAgeS != nil {
			answered = age(t.LastAnswerAgeS) + " ago"
		}
		table.Printf("%s\t%s\t%s\t%s\t%s\t%s\t%s\n", targetName(t), state, answered,
			cli.Number(t.OutputTokensPerS), cli.Number(t.Running), cli.Number(t.Waiting), t.URL)
	}
}

// printRoles adds up the targets of each role that have a figure, and lists those with the longest queues.
func printRoles(table *cli.Table, targets []schema.TargetStatus) {
	var roles []string
	byRole := map[string][]schema.TargetStatus{}
	for _, t := range targets {
		if byRole[t.Role] == nil {
			roles = append(roles, t.Role)
		}
		byRole[t.Role] = append(byRole[t.Role], t)
	}

	table.Printf("\nROLE\tUP\tTOKENS/S\tRUNNING\tWAITING\n")
	for _, role := range roles {
		tokens, running, waiting := maybe.Unknown, maybe.Unknown, maybe.Unknown
		for _, t := range byRole[role] {
			tokens = maybe.Add(tokens, maybe.Of(t.OutputTokensPerS))
			running = maybe.Add(running, maybe.Of(t.Running))
			waiting = maybe.Add(waiting, maybe.Of(t.Waiting))
		}
		up, _ := countUp(byRole[role])
		table.Printf("%s\t%d of %d\t%s\t%s\t%s\n", role, up, len(byRole[role]),
			cli.Number(maybe.Ptr(tokens)), cli.Number(maybe.Ptr(running)), cli.Number(maybe.Ptr(waiting)))
	}

	urgent := slices.SortedStableFunc(slices.Values(targets), byUrgency)
	printTargets(table, urgent[:maxNamed])
	table.Printf("and %d more, after those that are down and the longest queues: see --json\n", len(targets)-maxNamed)
}

func byUrgency(a, b schema.TargetStatus) int {
	switch {
	case a.Down() == b.Down():
		return cmp.Compare(maybe.Of(b.Waiting), maybe.Of(a.Waiting))
	case a.Down():
		return -1
	}
	return 1
}

// age shows tenths of a second only where they matter.
func age(seconds *float64) string {
	switch {
	case seconds == nil:
		return "-"
	case *seconds < 10:
		return fmt.Sprintf("%.1fs", *seconds)
	}
	return time.Duration(*seconds * 1e9).Round(time.Second).String()
}
