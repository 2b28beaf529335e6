package processor

import (
	"fmt"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// noteOtherTraffic warns of a window in which the servers generated more than the client got. It follows the
// verdicts, since it needs valid metrics and leaves them as they are, and comes before the figures are graded.
func noteOtherTraffic(w *run.MeasuredWindow) (found bool) {
	tokens, found := w.Mismatch("output_tokens")
	if !found || tokens.Servers < tokens.Client {
		return false
	}

	clientShare := tokens.Client / tokens.Servers
	w.Figures.ShareEnergy(clientShare)

	seen := fmt.Sprintf("the servers generated %.0f output tokens and the client got %.0f, so someone else shared the GPUs",
		tokens.Servers, tokens.Client)
	low := w.Figures.Low("joules_per_output_token")
	high := w.Figures.High("joules_per_output_token")
	if maybe.Known(low+high) && !w.HasEnergyGrade(schema.GradeInvalid) {
		seen += fmt.Sprintf(", and an output token cost between %s and %s J", cli.Number(&low), cli.Number(&high))
	}

	w.Problems = append(w.Problems, reason.Problem{Detail: reason.OtherTraffic.Detailf("%s", seen)})
	w.Warnings = append(w.Warnings, reason.OtherTraffic.Code)
	return true
}
