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

// Shares of the KV cache.
const (
	fullKV = 0.9
	// tightKV is a mean. An engine that sets room aside for replies stops admitting requests well before its cache is full.
	tightKV = 0.75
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
		if keepsToCeiling(batch) && hasKVRoom(batch) && !transferExplainsWait(worker) {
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
		queued >= minQueuedShare*float64(b.Scrapes) &&
		b.AtCeiling >= minScrapesAtCeiling &&
		float64(b.AtCeiling) >= minAtCeilingShare*queued &&
		float64(b.NearCeiling) >= minNearCeilingShare*queued &&
		b.WaitingAtCeiling >= minQueueAtCeiling*b.Ceiling
}

// hasKVRoom reports whether one more request like those that ran would have fitted. It is true of an engine that does not tell.
func hasKVRoom(b *run.Batch) bool {
	if b.KVUsageMax == nil {
		return true
	}
	usage := *b.KVUsageMax
	return usage < fullKV && usage+usage/max(b.Ceiling, 1) <= 1
}

func describeBatch(s suspect) string {
	who := s.worker.Worker
	b := s.window.Batches[who]
	if b.Engines > 1 {
		who = fmt.Sprintf("one of the %d engines of %s", b.Engines, who)
	}

	seen := fmt.Sprintf("%s ran exactly %s, and never more, in %d of the %d scrapes with a queue, while %.0f more waited",
		who, reason.HowMany(b.Ceiling, "request"), b.AtCeiling, b.Queued, b.WaitingAtCeiling)
	if b.KVUsageMax != nil {
		seen += fmt.Sprintf(" and its KV cache was at most %.0f%% full", 100**b.KVUsageMax)
	}
	return seen
}

// batchAdvice names the token budget too, where that may be what sets the ceiling: requests of one length then run in a steady number.
func batchAdvice(s suspect) string {
	worker := s.worker
	options := s.window.engines[worker.Worker].Options
	batch := s.window.Batches[worker.Worker]

	switch {
	case batch.MostEver > batch.Ceiling:
		return fmt.Sprintf("a higher %s, or more workers; it ran %.0f in another window, so %s is not what holds it here",
			options.TokenBudget, batch.MostEver, options.Batch)
	case usable(worker.Figures, "prefill_time_mean_s") > usable(worker.Figures, "decode_time_mean_s"):
		return fmt.Sprintf("a higher %s if that is %.0f, else a higher %s, or more workers", options.Batch, batch.Ceiling, options.TokenBudget)
	}
	return fmt.Sprintf("a higher %s, or more workers", options.Batch)
}

// kvUsageWhileQueued returns the mean use of a worker's KV cache while requests waited, if the cache then lacked room. Otherwise it is NaN.
func (w *examinedWindow) kvUsageWhileQueued(worker *run.Worker) float64 {
	if batch := w.Batches[worker.Worker]; batch != nil && !waitsInTransferQueues(worker) {
		if hasKVRoom(batch) {
			return maybe.Unknown
		}
		return maybe.Of(batch.KVUsageMean)
	}

	if usable(worker.Figures, "kv_usage_max") >= fullKV {
		return usable(worker.Figures, "kv_usage")
	}
	return maybe.Unknown
}

func waitsForKVCache(s suspect) bool { return s.window.kvUsageWhileQueued(s.worker) >= tightKV }
