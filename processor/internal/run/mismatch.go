package run

import (
	"cmp"
	"fmt"
	"math"

	"srtscope/internal/maybe"
	"srtscope/schema"
)

// mismatchShare is how far counts may differ, beyond what the scrapes at the bounds can explain.
const mismatchShare = 0.02

// sharedCounts are what both the servers and the client count, by the stem of their figures.
var sharedCounts = map[string]struct{ noun, clientFigure string }{
	"output_tokens": {"output tokens", "client_output_tokens"},
	"requests":      {"requests", "client_requests"},
	"prompt_tokens": {"input tokens", "client_input_tokens"},
}

// Mismatch is a count on which the servers and the client disagree.
type Mismatch struct {
	Servers, Client float64

	noun, role string
	// explained is how much of the difference may lie outside the window.
	explained float64
}

// Mismatch takes "output_tokens", "requests" or "prompt_tokens".
// It finds none unless the window and its metrics are valid, since the difference would only repeat that fault.
func (w *MeasuredWindow) Mismatch(count string) (m Mismatch, found bool) {
	if !w.Valid || !w.MetricsValid {
		return m, false
	}

	difference := w.Figures.Value(count + "_diff")
	m = Mismatch{
		Client:    w.Figures.Value(sharedCounts[count].clientFigure),
		noun:      sharedCounts[count].noun,
		role:      *cmp.Or(w.ServerLevel, new(schema.RoleFrontend)),
		explained: w.Figures.Value(count + "_tolerance"),
	}
	m.Servers = m.Client + difference

	low := w.Figures.Low(count + "_diff")
	high := maybe.Or(w.Figures.High(count+"_diff"), math.Inf(1)) // some of the counting was not seen
	if low <= 0 && high >= 0 {
		return m, false
	}

	// What was counted wholly inside the window is certain. A shortfall keeps the whole tolerance, since counters may lag.
	if low > 0 {
		m.explained = min(m.explained, difference-low)
	}
	return m, math.Abs(difference) > m.explained+mismatchShare*m.Client
}

// WorkMismatch finds one in the output tokens, else in the requests. It leaves out input tokens, to which a chat template adds.
func (w *MeasuredWindow) WorkMismatch() (m Mismatch, found bool) {
	if m, found = w.Mismatch("output_tokens"); found {
		return m, true
	}
	return w.Mismatch("requests")
}

// Percent is how far the servers' count is from the client's.
func (m Mismatch) Percent() float64 { return 100 * math.Abs(m.Servers/max(m.Client, 1)-1) }

// String gives a clause with both counts.
func (m Mismatch) String() string {
	return fmt.Sprintf("the servers (%s) counted %.0f %s and the client %.0f: "+
		"a difference of %+.0f, of which the scrapes at the bounds can explain %.0f",
		m.role, m.Servers, m.noun, m.Client, m.Servers-m.Client, m.explained)
}
