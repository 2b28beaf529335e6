package window

import (
	"fmt"
	"math"
	"slices"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// maxFailedPercent is stated in the row of reason.RequestsFailed.
const maxFailedPercent = 1

// Note adds a problem that the window's fields do not show.
func (w *Window) Note(problem schema.Detail) { w.noted = append(w.noted, problem) }

// Problems returns what is wrong with the client's run and its result.
func (w *Window) Problems() []schema.Detail {
	var problems []schema.Detail
	if w.Status != "" && !w.Completed() {
		problems = append(problems, w.incomplete())
	}
	if w.Result != nil {
		problems = append(problems, w.resultProblems()...)
	}
	return slices.Concat(problems, w.noted)
}

func (w *Window) incomplete() schema.Detail {
	if w.Status == schema.WindowRunning {
		return reason.WindowIncomplete.Detailf("the window is still running, or its job was killed")
	}
	if w.Status == schema.WindowInterrupted {
		return reason.WindowIncomplete.Detailf("the window was interrupted: %s", w.Failure)
	}
	return reason.WindowIncomplete.Detailf("the window failed: %s", w.Failure)
}

func (w *Window) resultProblems() (problems []schema.Detail) {
	result := w.Result
	if seen := failures(result); seen != "" {
		problems = append(problems, reason.RequestsFailed.Detailf("%s", seen))
	}
	if slices.ContainsFunc([]*float64{result.Completed, result.Failed, result.InputTokens, result.OutputTokens}, impossibleCount) {
		problems = append(problems, reason.CountsImpossible.Detailf(
			"%s has a count of requests or tokens that is negative or not whole", w.ResultFile))
	}
	if load := result.LoadConcurrency(); load != 0 && load != w.NamedConcurrency {
		problems = append(problems, reason.ConcurrencyDisagrees.Detailf(
			"--concurrency was %d, and %s has a concurrency of %d, which is the one that counts", w.NamedConcurrency, w.ResultFile, load))
	}
	if result.Loss != "" {
		problems = append(problems, reason.RequestsLeftOut.Detailf("%s: %s", w.ResultFile, result.Loss))
	}
	return problems
}

func impossibleCount(count *float64) bool {
	return count != nil && (*count < 0 || *count != math.Trunc(*count))
}

// failures says how many requests failed, or "" if that is within the limit or unknown.
func failures(result *client.Result) (seen string) {
	completed, failed := maybe.Of(result.Completed), maybe.Of(result.Failed)
	sent := completed + failed

	switch {
	case completed == 0 && failed == 1:
		seen = "the only request failed"
	case completed == 0 && failed > 0:
		seen = fmt.Sprintf("every request failed, all %.0f of them", failed)
	case completed == 0:
		seen = "every request failed, or none was sent"
	case 100*failed > maxFailedPercent*sent:
		seen = fmt.Sprintf("%.0f of %.0f requests failed", failed, sent)
	default:
		return ""
	}

	if result.CommonError != "" {
		seen += fmt.Sprintf(", most often with %q", result.CommonError)
	}
	return seen
}
