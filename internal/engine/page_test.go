package engine

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Engines

Each engine, frontend and router has its own names for its metrics. This page says which metrics give each of the servers'
[figures](figures.md), so that you can trace a figure to its source, or see why it is unknown. [Counting](../details/counting.md) says how they
are added up over a window. A metric that is not on this page is still in the tables, and ["srt-process metric"](../details/metrics.md) shows it.

The names come from the engines' source code, and were checked against the answers of real servers where those are public. No such
answer was found for a Dynamo frontend, a router, a KV transfer, or speculative decoding on any engine but vLLM.

## How to read the tables

The tables leave out each engine's prefix: under vllm, "num_requests_running" means "vllm:num_requests_running".

| You see | It means |
|---|---|
| Several lines for one figure | They are alternatives, and the first that the server has is used. For failed requests, the one that counted most is used |
| "name"? | The formula still holds if the server lacks this metric |
| "name" {label is value} | Only the series with that label count. A label that a series lacks counts as empty |
| "decode_time_mean_s", from and to | The figure is the second mean less the first |
| only on decode, except on prefill | The line applies by the worker's role |

A metric that a server has not sent gives no figure, even if the server would send it once its first event has happened.
If one endpoint serves the metrics of several sections, as a Dynamo worker does, the earlier section wins.
`

// signalTitles calls a signal by its figure for one worker, where there is one.
var signalTitles = [NumSignals]string{
	Running:          "`running`",
	Waiting:          "`waiting`",
	KVUsage:          "`kv_usage`",
	TransferWaiting:  "`transfer_waiting`",
	RouterQueue:      "`router_queue`",
	RecentAcceptance: "`spec_acceptance_rate`, estimated",
	PromptTokens:     "`prompt_tokens`",
	CachedTokens:     "`cached_tokens`",
	OutputTokens:     "`output_tokens`",
	Requests:         "`requests`",
	FailedRequests:   "`server_failed_requests`",
	Preemptions:      "`preemptions`",
	EventLoopStalls:  "`event_loop_stalls`",
	TransferBytes:    "`kv_transfer_bytes`",
	TransferFailures: "`kv_transfer_failures`",
	CacheHitRate:     "`cache_hit_rate`",
	AcceptanceRate:   "`spec_acceptance_rate`",
	AcceptedLength:   "`spec_accepted_length`",
	QueueTime:        "`queue_time_mean_s`",
	PrefillTime:      "`prefill_time_mean_s`",
	DecodeTime:       "`decode_time_mean_s`",
	DecodeStart:      "`decode_time_mean_s`, from",
	DecodeEnd:        "`decode_time_mean_s`, to",
	TransferTime:     "`kv_transfer_time_mean_s`",
	PreprocessTime:   "`preprocess_time_mean_s`",
	RouteTime:        "`route_time_mean_s`",
	FirstToken:       "`ttft` percentiles",
	BetweenTokens:    "`itl` percentiles",
	EndToEnd:         "`e2e` percentiles",
	EventLoopDelay:   "`event_loop_delay_p99_s`",
}

func filterText(f Filter) string {
	relation := map[bool]string{false: " is ", true: " is not "}[f.Not]
	var values []string
	for _, value := range f.Values {
		values = append(values, cmp.Or(value, "empty"))
	}
	return f.Label + relation + strings.Join(values, " or ")
}

func partText(p Part) string {
	var conditions []string
	for _, filter := range p.Filters {
		conditions = append(conditions, filterText(filter))
	}
	if p.Outcome != nil {
		conditions = append(conditions, filterText(*p.Outcome))
	}

	text := "`" + p.Name + "`"
	if p.Engine != "" {
		text += " of " + p.Engine
	}
	if conditions != nil {
		text += " {" + strings.Join(conditions, "; ") + "}"
	}
	if p.Optional {
		text += "?"
	}
	if p.Factor != 1 {
		text += fmt.Sprintf(" × %.10g", p.Factor)
	}
	if p.EachRank {
		text += ", added over ranks"
	}
	return text
}

func partsText(parts []Part, inBrackets bool) string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, partText(part))
	}
	if inBrackets && len(parts) > 1 {
		return "(" + strings.Join(texts, " + ") + ")"
	}
	return strings.Join(texts, " + ")
}

func sourceText(s Source) string {
	text := partsText(s.Sum, s.Over != nil)
	if s.Less != nil {
		text += " − " + partsText(s.Less, true)
	}
	if s.Over != nil {
		text += " / " + partsText(s.Over, true)
	}

	switch {
	case s.OnlyRole != "":
		text += ", only on " + s.OnlyRole
	case s.ExceptRole != "":
		text += ", except on " + s.ExceptRole
	case s.AtLeast:
		text += ", as a lower bound"
	case s.LastRank:
		text += ", invalid where KV usage shows several data-parallel ranks"
	}
	return text
}

func section(e Engine) string {
	text := fmt.Sprintf("\n## %s\n\nIts names begin with `%s`.", e.Name, strings.Join(e.Prefixes, "` or `"))
	if e.Unprefixed != nil {
		text += " Older versions send some without a prefix."
	}
	if e.Enable != "" {
		name, how, _ := strings.Cut(e.Enable, ": ")
		text += "\n\nThe setting for " + name + "'s metrics: " + how + "."
	}

	text += "\n\n| Figure | From |\n|---|---|\n"
	for signal := range NumSignals {
		var lines []string
		for _, source := range e.Signals[signal] {
			lines = append(lines, sourceText(source))
		}
		if lines != nil {
			text += fmt.Sprintf("| %s | %s |\n", signalTitles[signal], strings.Join(lines, "<br>"))
		}
	}
	return text
}

func TestGoldenPage(t *testing.T) {
	require.NotContains(t, signalTitles, "", "every signal needs a title")

	page := testkit.GeneratedFrom("the tables in `internal/engine`, and the text in its `page_test.go` and `gpupage_test.go`")
	page += testkit.Markdown(pageIntroduction)
	for _, e := range All {
		if e.Signals != nil {
			page += section(e)
		}
	}
	page += gpuSections()
	testkit.Golden(t, testkit.Root("docs", "reference", "engines.md"), page)
}
