package claim

import (
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/schema"
)

// cause is the codes that tell of one thing, and the charts that show it.
type cause struct {
	// codes are from that whose message says the most.
	codes  []string
	charts []chart.Kind
	// doubts marks a finding that bears on trust, as every fault and warning does.
	doubts bool
	// advises means that its messages end in what to try.
	advises bool
}

func codesOf(reasons ...*reason.Reason) (codes []string) {
	for _, r := range reasons {
		codes = append(codes, r.Code)
	}
	return codes
}

func queueCodes() (codes []string) {
	for _, role := range []string{schema.RoleFrontend, schema.RolePrefill, schema.RoleDecode, schema.RoleAgg} {
		codes = append(codes, reason.Queue.CodeFor(role))
	}
	return codes
}

// The causes that need more than their row.
var (
	outage = &cause{
		codes:  codesOf(reason.ScrapeGap, reason.TargetNotBracketed, reason.CoverageGap),
		charts: []chart.Kind{chart.WholeOutage, chart.Running, chart.Work},
		doubts: true,
	}
	restart = &cause{
		codes:  codesOf(reason.TargetRestarted, reason.Restart),
		charts: []chart.Kind{chart.Work, chart.Running},
		doubts: true,
	}
	// mismatch takes the chart of the count that differs before these.
	mismatch = &cause{
		codes:  codesOf(reason.OtherTraffic, reason.ClientServerMismatch),
		charts: []chart.Kind{chart.OutputTokens},
		doubts: true,
	}
	fewRequests = &cause{
		codes:   codesOf(reason.FewRequests),
		charts:  []chart.Kind{chart.ClientRequests, chart.WindowRequests},
		doubts:  true,
		advises: true,
	}
)

// causes lack the codes for which causeOf's defaults will do.
var causes = []*cause{
	outage, restart, mismatch, fewRequests,

	{codes: codesOf(reason.RequestsFailed), charts: []chart.Kind{chart.ClientRequests, chart.WindowRequests, chart.Running}},
	{codes: codesOf(reason.WindowsOverlap, reason.ClockStepped), charts: []chart.Kind{chart.Running, chart.GPUPower}},
	{codes: codesOf(reason.GPUIdle), charts: []chart.Kind{chart.GPUUtilization, chart.GPUPower, chart.Work}},

	{codes: queueCodes(), charts: []chart.Kind{chart.Waiting, chart.TransferQueue, chart.RouterQueue, chart.Running, chart.KVUsage}},
	{codes: codesOf(reason.BatchLimit), charts: []chart.Kind{chart.Running, chart.Waiting, chart.KVUsage}},
	{codes: codesOf(reason.KVCacheFull), charts: []chart.Kind{chart.KVUsage, chart.Preemptions, chart.Waiting}},
	{codes: codesOf(reason.FrontendStalled), charts: []chart.Kind{chart.LoopDelay, chart.LoopStalls, chart.Running}},
	{codes: codesOf(reason.ServerFailures), charts: []chart.Kind{chart.Failures, chart.Served}},
	{codes: codesOf(reason.KVTransferFailures), charts: []chart.Kind{chart.TransferFailures}},
	{codes: codesOf(reason.IdleWorker), charts: []chart.Kind{chart.Work, chart.Running, chart.Served}},
	{codes: codesOf(reason.LaggingWorker), charts: []chart.Kind{chart.Work, chart.TimePerToken, chart.BetweenTokens, chart.Waiting}},
	{
		codes:  codesOf(reason.GPUThrottled),
		charts: []chart.Kind{chart.GPUThrottling, chart.GPUClock, chart.GPUTemperature, chart.GPUPower},
	},
	{codes: codesOf(reason.ClientBound), charts: []chart.Kind{chart.InFlight, chart.Running, chart.Waiting}},
	{codes: codesOf(reason.RateNotSustained), charts: []chart.Kind{chart.Rates, chart.Waiting, chart.WindowRequests}, advises: true},
}

// The charts that the codes without a row have.
var (
	ofServers = []chart.Kind{chart.Work, chart.Running}
	ofPower   = []chart.Kind{chart.GPUPower}
	ofHosts   = []chart.Kind{chart.HostEnergy, chart.GPUPower}
	ofClient  = []chart.Kind{chart.ClientRequests, chart.Running}
)

// causeOf takes a code, and whether the power readings raised it.
func causeOf(code string, isOfPower bool) *cause {
	if place := slices.IndexFunc(causes, func(c *cause) bool { return slices.Contains(c.codes, code) }); place >= 0 {
		return causes[place]
	}

	own := &cause{codes: []string{code}, charts: ofServers}
	switch why := reason.Of(code); {
	case strings.HasPrefix(code, "host_") || strings.HasPrefix(code, "node_"):
		own.charts = ofHosts
	case why.Spoils || why.Client != 0:
		own.charts = ofClient
	case isOfPower || why.Kind == reason.PackageFault || (why.Energy != 0 && why.Servers == 0):
		own.charts = ofPower
	}
	return own
}

// reasonOf knows the codes that hold a role too.
func reasonOf(code string) *reason.Reason {
	if slices.Contains(queueCodes(), code) {
		return reason.Queue
	}
	return reason.Of(code)
}

// limitCharts come before those of the finding that a limit quotes.
var limitCharts = map[string][]chart.Kind{
	schema.LimitKVCache:  {chart.KVUsage},
	schema.LimitTransfer: {chart.TransferTime},
}

// mismatchCharts are by the counts of run.MeasuredWindow.Mismatch, in the order in which a finding tries them.
var mismatchCharts = []struct {
	count string
	chart chart.Kind
}{
	{"output_tokens", chart.OutputCounts},
	{"requests", chart.RequestCounts},
	{"prompt_tokens", chart.PromptCounts},
}
