package analysis

import (
	"fmt"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
)

// kvUsageWhileQueued returns the mean use of a worker's KV cache while requests waited.
// It is NaN unless the cache lacked room then.
func (w *examinedWindow) kvUsageWhileQueued(worker *run.Worker) float64 {
	if batch := w.Batches[worker.Worker]; batch != nil && !waitsInTransferQueues(worker) {
		if hasKVRoom(batch) {
			return maybe.Unknown
		}
		return maybe.Of(batch.KVUsageMean)
	}

	if usable(worker.Figures, "kv_usage_max") >= reason.FullKV {
		return usable(worker.Figures, "kv_usage")
	}
	return maybe.Unknown
}

func waitsForKVCache(s suspect) bool { return s.window.kvUsageWhileQueued(s.worker) >= reason.TightKV }

// isMoreThanAPeak keeps one moment of a full cache from leading a batch that was full all along.
func isMoreThanAPeak(s suspect) bool { return !s.alsoHas(reason.BatchLimit) }

// oftenPreempts reports whether a cache runs out again and again, although few scrapes may catch it full.
func (w *examinedWindow) oftenPreempts(worker *run.Worker) bool {
	const leastShare = 0.05 // of its requests
	requests := maybe.Or(usable(worker.Figures, "requests"), w.served())
	return usable(worker.Figures, "kv_usage_max") >= reason.FullKV && usable(worker.Figures, "preemptions") >= leastShare*requests
}

// withTightKV tells of a cache that is too full to pass over, and not full enough to be the limit.
func withTightKV(s suspect) string {
	if usage := usable(s.worker.Figures, "kv_usage"); usage >= reason.TightKV {
		return fmt.Sprintf("%s and its KV cache was on average %.0f%% full", s.Message, 100*usage)
	}
	return s.Message
}

func withKVUsage(s suspect) string {
	return fmt.Sprintf("%s and its KV cache was %.0f%% full", s.Message, 100*s.window.kvUsageWhileQueued(s.worker))
}

func atMostFull(usage float64) string { return fmt.Sprintf("at most %.0f%% full", max(100*usage, 1)) }

// kvAdvice also names the batch if the running requests kept to a ceiling without preemptions, since either may set that.
func kvAdvice(s suspect) string {
	engine := s.window.engines[s.Worker]
	if engine == nil || engine.Options.KVMemory == "" {
		return "more memory or a smaller data type for the cache, or more workers"
	}

	advice := fmt.Sprintf("a higher %s, a smaller data type for the cache, or more workers", engine.Options.KVMemory)
	batch := s.window.Batches[s.Worker]
	if batch != nil && keepsToCeiling(batch) && !isPrefill(s) && !s.alsoHas(reason.KVCacheFull) {
		advice += fmt.Sprintf("; it kept to %s, so if that is its %s, raise that too",
			reason.HowMany(batch.Ceiling, "running request"), engine.Options.Batch)
	}
	return advice
}
