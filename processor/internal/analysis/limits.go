package analysis

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// limitGroup is the windows that share a sentence: those with the same limit, or with the same reason to have none.
type limitGroup struct {
	limitKey
	windows []*examinedWindow
}

type limitKey struct {
	title, variant string
	// unknownSince says why no limit can be named. It is "" if the evidence was there.
	unknownSince     string
	unexplainedQueue bool
}

// groupByLimit gives the groups with a limit first. Windows that never completed have none.
func groupByLimit(windows []*examinedWindow) []*limitGroup {
	var withCause, others []*limitGroup
	byKey := map[limitKey]*limitGroup{}
	for _, w := range windows {
		if w.WindowID == nil || !w.Completed() {
			continue
		}

		key := w.limitKey()
		if byKey[key] == nil {
			byKey[key] = &limitGroup{limitKey: key}
			if w.cause != nil {
				withCause = append(withCause, byKey[key])
			} else {
				others = append(others, byKey[key])
			}
		}
		byKey[key].windows = append(byKey[key].windows, w)
	}
	return append(withCause, others...)
}

func (w *examinedWindow) limitKey() limitKey {
	switch c := w.cause; {
	case c != nil && c.variant != nil:
		return limitKey{title: c.title, variant: c.variant(c.suspects[0])}
	case c != nil:
		return limitKey{title: c.title, unexplainedQueue: c.limit == ""}
	case !w.Valid:
		return limitKey{unknownSince: "only a valid window can show one"}
	case reason.OnlyAbsence(w.MetricsReasons):
		return limitKey{unknownSince: "no server was scraped"}
	case !w.MetricsValid:
		return limitKey{unknownSince: "the servers' metrics are not valid"}
	case w.missesServers():
		return limitKey{unknownSince: "the servers that were scraped did only a part of the client's work"}
	case !maybe.Known(w.value("running") + w.value("waiting")):
		return limitKey{unknownSince: "the servers do not report how many requests run and wait"}
	case w.gaugesMissedTheLoad():
		return limitKey{unknownSince: "the scrapes caught next to none of the requests while they ran"}
	case w.onlyAtFrontends() >= max(1, w.value("frontend_running")/2):
		return limitKey{unknownSince: "most requests were at the frontend and at no worker that was scraped"}
	case w.sentTooSlowly():
		return limitKey{unknownSince: "the client sent far below its rate, although nothing waited at the servers"}
	}
	return limitKey{}
}

// example returns the window whose numbers the sentence gives: that in which the most requests were held up, or else ran.
func (g *limitGroup) example() *examinedWindow {
	weight := func(w *examinedWindow) float64 {
		if w.cause != nil {
			return w.cause.heldUp
		}
		return maybe.Or(w.value("running"), 0)
	}

	example := g.windows[0]
	for _, w := range g.windows {
		if weight(w) > weight(example) || (weight(w) == weight(example) && w.value("running") > example.value("running")) {
			example = w
		}
	}
	return example
}

func (g *limitGroup) limit() schema.Limit {
	limit := schema.Limit{Message: g.sentence(), Workers: []string{}, LacksEvidence: g.unknownSince != ""}
	if c := g.windows[0].cause; c != nil && c.limit != "" {
		limit.Limit = &c.limit
	}

	listed := map[string]bool{"": true}
	for _, w := range g.windows {
		limit.WindowIDs = append(limit.WindowIDs, *w.WindowID)
		for _, worker := range w.cause.workers() {
			if !listed[worker] {
				listed[worker] = true
				limit.Workers = append(limit.Workers, worker)
			}
		}
	}
	return limit
}

// findings returns those that the sentence tells. The first has it as its message, and the others keep their own.
func (g *limitGroup) findings(limit schema.Limit) (findings []schema.Finding) {
	example := g.example()
	if example.cause == nil {
		return nil
	}

	others := slices.DeleteFunc(slices.Clone(g.windows), func(w *examinedWindow) bool { return w == example })
	for _, w := range slices.Concat([]*examinedWindow{example}, others) {
		for _, told := range w.cause.tells() {
			finding := w.finding(told.Problem)
			finding.InLimits = true
			findings = append(findings, finding)
		}
	}
	findings[0].Message = limit.Message
	return findings
}

func (g *limitGroup) sentence() string {
	var names []string
	for _, w := range g.windows {
		names = append(names, w.Name)
	}
	where := reason.ListWithAnd(names)
	example := g.example()

	var verdict string
	switch {
	case g.unknownSince != "":
		return fmt.Sprintf("In %s, no limit can be named, since %s.", where, g.unknownSince)
	case example.cause == nil:
		verdict = "the metrics show no limit"
	case g.unexplainedQueue:
		verdict = "requests wait, and the metrics do not show why"
	default:
		verdict = "the limit is " + g.title
	}

	opening := fmt.Sprintf("In %s, %s: %s.", where, verdict, example.evidence())
	if len(g.windows) > 1 {
		opening = fmt.Sprintf("In %s, %s. In %s, %s.", where, verdict, example.Name, example.evidence())
	}
	sentences := []string{opening, example.timeSpent()}
	if c := example.cause; c != nil {
		sentences = append(sentences, "Try "+c.advice(c.suspects[0])+".")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// evidence returns a clause on what was seen.
func (w *examinedWindow) evidence() string {
	if w.cause == nil {
		return w.describeLoad()
	}

	first := w.cause.suspects[0]
	seen := first.Message
	if w.cause.seen != nil {
		seen = w.cause.seen(first)
	}
	if others := w.cause.furtherWorkers(); len(others) > 0 {
		seen += "; likewise " + reason.ListWithAnd(others)
	}
	return seen
}

func (w *examinedWindow) describeLoad() string {
	waiting := w.value("waiting")
	if w.Course != nil { // of any role
		waiting = max(waiting, w.Course.Waiting.Mean(0, 1))
	}

	seen := fmt.Sprintf("on average %.1f requests were running and %.1f waiting", w.value("running"), waiting)
	if usage := w.value("kv_usage_max"); maybe.Known(usage) {
		seen += ", and the KV cache was " + atMostFull(usage)
	}
	return seen
}
