package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// printWindows prints a row for each window, and explains the marks that it has used.
func printWindows(table *cli.Table, s *schema.Summary) {
	if len(s.Windows) == 0 {
		table.Printf("\nNo windows: for figures by load, use `srt-capture window`, or --result.\n")
		return
	}

	table.Printf("\nWINDOW\tTOKENS/S\tPER USER\tTTFT P50\tTTFT P99\tFAILED\tWATTS\tJ/TOKEN\tSTATUS\n")
	for _, row := range s.Windows {
		table.Row(
			row.Name,
			throughput(row),
			cli.Number(maybe.Ptr(1/maybe.Of(row.ClientTPOTP50S))),
			latency(row.ClientTTFTP50S),
			latency(row.ClientTTFTP99S),
			failedRequests(row),
			watts(row),
			joulesPerToken(row),
			windowStatus(row, s),
		)
	}

	legend := "Tokens are output tokens. PER USER is 1 over the median time per output token."
	if slices.ContainsFunc(s.Windows, isEstimate) {
		legend += " ~ marks an estimate."
	}
	table.Printf("\n%s\n", legend)
}

// throughput is the client's. Without a result there is only the servers' rate over the command's lifetime, which is no run's.
func throughput(row schema.WindowRow) string {
	if row.ClientDurationS == nil {
		return "-"
	}
	return cli.Number(row.OutputTokensPerS)
}

func latency(seconds *float64) string {
	switch {
	case seconds == nil:
		return "-"
	case *seconds >= 10:
		return cli.Number(seconds) + " s"
	}
	return cli.Number(new(1000**seconds)) + " ms"
}

func failedRequests(row schema.WindowRow) string {
	switch {
	case row.ClientFailedRequests == nil:
		return "-"
	case *row.ClientFailedRequests == 0 || row.ClientRequests == nil:
		return cli.Number(row.ClientFailedRequests)
	}
	return fmt.Sprintf("%.0f of %.0f", *row.ClientFailedRequests, *row.ClientFailedRequests+*row.ClientRequests)
}

func hasGrade(row schema.WindowRow, grade string) bool {
	return row.EnergyGrade != nil && *row.EnergyGrade == grade
}

func energyCell(row schema.WindowRow, value *float64) string {
	if value != nil && isEstimate(row) {
		return "~" + cli.Number(value)
	}
	return cli.Number(value)
}

// watts are no estimate merely because others' tokens shared them.
func watts(row schema.WindowRow) string {
	inDoubt := len(reason.With(reason.Estimates, reason.Energy, slices.Concat(row.Reasons, row.Warnings))) > 0
	if slices.Contains(row.Warnings, reason.OtherTraffic.Code) && !inDoubt {
		return cli.Number(row.AvgTotalGPUPowerW)
	}
	return energyCell(row, cmp.Or(row.AvgTotalGPUPowerW, row.EstimatedAvgTotalGPUPowerW))
}

// joulesPerToken is a range where others' tokens shared the energy.
func joulesPerToken(row schema.WindowRow) string {
	joules := cmp.Or(row.JoulesPerOutputToken, row.EstimatedJoulesPerOutputToken)
	if joules == nil || !slices.Contains(row.Warnings, reason.OtherTraffic.Code) {
		return energyCell(row, joules)
	}

	clientShare := maybe.Of(row.ClientOutputTokens) / maybe.Of(row.ServerOutputTokens)
	return "~" + cli.Number(maybe.Ptr(*joules*clientShare)) + "-" + cli.Number(joules)
}

// isEstimate holds for invalid energy too, if its bounds are in doubt.
func isEstimate(row schema.WindowRow) bool {
	return hasGrade(row, schema.GradeEstimated) || maybe.Of(row.EstimatedUncertaintyJ) > 0
}

const statusValid = "valid"

// windowStatus says what of a row is not to be relied on. The warnings say why.
func windowStatus(row schema.WindowRow, s *schema.Summary) string {
	switch {
	case row.Status == nil:
		return "missing"
	case *row.Status == schema.WindowRunning:
		return schema.WindowRunning
	case *row.Status != schema.WindowCompleted:
		return "INVALID: " + *row.Status
	case !row.Valid:
		return "INVALID: " + strings.Join(reason.Spoiling(row.Reasons), ", ")
	}

	var invalid []string
	if len(reason.With(reason.Invalidates, reason.Client, row.Warnings)) > 0 {
		invalid = append(invalid, "counts")
	}
	if !row.MetricsValid && slices.ContainsFunc(s.Targets, isServer) {
		invalid = append(invalid, "metrics")
	}
	if hasGrade(row, schema.GradeInvalid) {
		invalid = append(invalid, "energy")
	}

	if len(invalid) > 0 {
		return "INVALID " + strings.Join(invalid, " and ")
	}
	return statusValid
}

func isServer(t schema.TargetSummary) bool { return schema.IsServerRole(t.Role) }
