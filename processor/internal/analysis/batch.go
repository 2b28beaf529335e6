package analysis

import (
	"fmt"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// A number that merely wanders is seldom at its highest, and one that is held down mostly is.
const (
	minQueuedShare      = 0.2 // of a window's scrapes
	minScrapesAtCeiling = 3
	// These are shares of the scrapes with a queue. A real vLLM with 32 places is at 32 in half of them.
	minAtCeilingShare   = 0.1
	minNearCeilingShare = 0.4
	// minQueueAtCeiling is a share of the ceiling. Under a concurrency, the few that wait for the next step leave just the rest to run.
	minQueueAtCeiling = 0.05
)

// batchLimits leaves out prefill workers, whose running requests are however many prompts fit into a step.
func (w *examinedWindow) batchLimits() (seen []reason.Problem) {
	if !w.Valid || !w.MetricsValid {
		return nil
	}

	for _, worker := range w.Workers {
		batch := w.Batches[worker.Worker]
		if batch == nil || w.engines[worker.Worker] == nil || worker.Role == schema.RolePrefill {
			continue
		}
		if keepsToCeiling(batch) && hasKVRoom(batch) && !w.oftenPreempts(worker) && !transferExplainsWait(worker) {
			at := suspect{window: w, worker: worker}
			detail := reason.BatchLimit.Detailf("%s: try %s", describeBatch(at), batchAdvice(at))
			seen = append(seen, reason.Problem{Detail: detail, Worker: worker.Worker})
		}
	}
	return seen
}

func keepsToCeiling(b *run.Batch) bool {
	queued := float64(b.Queued)
	return b.Ceiling >= 1 &&
		isOftenQueued(b) &&
		b.AtCeiling >= minScrapesAtCeiling &&
		float64(b.AtCeiling) >= minAtCeilingShare*queued &&
		float64(b.NearCeiling) >= minNearCeilingShare*queued &&
		hasQueueAtCeiling(b)
}

func isOftenQueued(b *run.Batch) bool { return float64(b.Queued) >= minQueuedShare*float64(b.Scrapes) }

func hasQueueAtCeiling(b *run.Batch) bool { return b.WaitingAtCeiling >= minQueueAtCeiling*b.Ceiling }

// hasKVRoom lets a moment's peak pass. It is true of an engine that does not tell.
func hasKVRoom(b *run.Batch) bool {
	const maxShareWithout = 0.05
	return float64(b.WithoutKVRoom) <= maxShareWithout*float64(b.Queued)
}

func describeBatch(s suspect) string {
	who := s.worker.Worker
	b := s.window.Batches[who]
	if b.Engines > 1 {
		who = fmt.Sprintf("one of the %d engines of %s", b.Engines, who)
	}

	seen := fmt.Sprintf("%s ran exactly %s, and never more, in %d of the %d scrapes with a queue, while %.0f more waited",
		who, reason.HowMany(b.Ceiling, "request"), b.AtCeiling, b.Queued, b.WaitingAtCeiling)

	switch most := maybe.Of(b.KVUsageMax); {
	case most >= reason.FullKV:
		seen += fmt.Sprintf(" and its KV cache was on average %.0f%% full", 100*maybe.Of(b.KVUsageMean))
	case maybe.Known(most):
		seen += " and its KV cache was " + atMostFull(most)
	}
	return seen
}

// batchAdvice also names what else may set the ceiling, since no engine reports its option.
func batchAdvice(s suspect) string {
	options := s.window.engines[s.worker.Worker].Options
	batch := s.window.Batches[s.worker.Worker]
	ifThatIsIt := raiseIfCeiling(options.Batch, batch)

	switch {
	case batch.EmptierEngines > 0:
		return fmt.Sprintf("spreading the requests evenly over its engines, of which %d never ran half as many, or a higher %s",
			batch.EmptierEngines, options.Batch)
	case batch.MostEver > batch.Ceiling:
		return fmt.Sprintf("a higher %s, or more workers; it ran %.0f in another window, so %s is not what holds it here",
			options.TokenBudget, batch.MostEver, options.Batch)
	case mayFillTokenBudget(s.worker, batch):
		return fmt.Sprintf("%s, else a higher %s, or more workers", ifThatIsIt, options.TokenBudget)
	case batch.KVUsageMax == nil && options.KVMemory != "":
		return fmt.Sprintf("%s, else more memory for the KV cache, whose use it did not report, or more workers", ifThatIsIt)
	}
	return fmt.Sprintf("a higher %s, or more workers", options.Batch)
}

// briefCeilingAdvice is for a queue that looks like a batch limit, in too few scrapes to name one. Else it returns "".
func briefCeilingAdvice(s suspect) string {
	b := s.window.Batches[s.Worker]
	engine := s.window.engines[s.Worker]
	if b == nil || engine == nil || s.worker.Role == schema.RolePrefill {
		return ""
	}

	isBrief := b.Queued < minScrapesAtCeiling || !isOftenQueued(b)
	isAtCeiling := b.Ceiling >= 1 && b.AtCeiling == b.Queued && hasQueueAtCeiling(b)
	if !isBrief || !isAtCeiling || !hasKVRoom(b) {
		return ""
	}

	seen := "just that many ran whenever there was a queue, but that was in only " + reason.HowMany(b.Queued, "scrape")
	return fmt.Sprintf("%s, or a longer window: %s", raiseIfCeiling(engine.Options.Batch, b), seen)
}

func raiseIfCeiling(option string, b *run.Batch) string {
	return fmt.Sprintf("a higher %s if that is %.0f", option, b.Ceiling)
}

// mayFillTokenBudget reports whether the tokens in a step may set the ceiling: requests of one length then run in a steady number.
func mayFillTokenBudget(worker *run.Worker, b *run.Batch) bool {
	const leastBudget = 1024 // half of the lowest default of any engine
	figures := worker.Figures

	// A step makes a token for each request, and takes on the input tokens that come with so many.
	tokensPerStep := b.Ceiling * (1 + figures.Value("prompt_tokens")/figures.Value("output_tokens"))
	mostlyPrefill := usable(figures, "prefill_time_mean_s") > usable(figures, "decode_time_mean_s")
	return worker.Role != schema.RoleDecode && (tokensPerStep >= leastBudget || mostlyPrefill)
}

// ceilingOf tells a further worker's ceiling, if it is not that of the first.
func ceilingOf(other, first suspect) string {
	if ceiling := other.window.Batches[other.Worker].Ceiling; ceiling != first.window.Batches[first.Worker].Ceiling {
		return fmt.Sprintf(" (at %.0f)", ceiling)
	}
	return ""
}

func ceilingAndEngine(s suspect) string {
	return fmt.Sprint(s.window.Batches[s.Worker].Ceiling, s.window.engines[s.Worker].Name)
}
