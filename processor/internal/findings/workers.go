package findings

import (
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/schema"
)

const (
	fullKV = 0.9
	// Preemptions are interpolated at the bounds, so one inside the window may count as less than 1.
	minPreemptions = 0.5

	// A queue is at least one request on average, and a quarter of the worker's.
	minQueue, minQueueShare = 1, 0.25

	// Shares of the median work of the role's other workers.
	idleShare, laggingShare = 0.05, 2.0 / 3
	laggingLatency          = 2 // times the others' median between tokens

	stalledDelayS   = 0.05 // ten decode steps of a fast model
	stallsPerSecond = 0.1
)

func (f *finder) workers() {
	byRole := map[string][]schema.WorkerRow{}
	for _, w := range f.Workers {
		if w.Role == schema.RoleFrontend {
			f.stalled(w)
		}
		f.kvCache(w)
		f.queue(w)
		if w.Coverage > 0 {
			byRole[w.Role] = append(byRole[w.Role], w)
		}
	}
	for _, role := range []string{schema.RolePrefill, schema.RoleDecode, schema.RoleAgg} {
		f.balance(byRole[role])
	}
}

func (f *finder) kvCache(w schema.WorkerRow) {
	if maybe.Of(w.KVUsageMax) >= fullKV && maybe.Of(w.Preemptions) >= minPreemptions {
		f.add(KVFull, w.Worker, "the KV cache of %s reached %.0f%%, and it preempted %.0f requests", w.Worker, 100**w.KVUsageMax, max(1, *w.Preemptions))
	}
}

func (f *finder) queue(w schema.WorkerRow) {
	waiting, running := maybe.Add(maybe.Of(w.Waiting), maybe.Of(w.TransferWaiting)), maybe.Or(maybe.Of(w.Running), 0)
	if !(waiting >= minQueue && waiting >= minQueueShare*(waiting+running)) {
		return
	}
	more := ""
	if maybe.Of(w.TransferWaiting) > 0 {
		more = fmt.Sprintf(" (%.1f of them for a KV transfer)", *w.TransferWaiting)
	}
	if w.Running != nil {
		more += fmt.Sprintf(", while %.1f were running", running)
	}
	f.add(w.Role+"_queue", w.Worker, "%.1f requests were waiting at %s on average%s", waiting, w.Worker, more)
}

func (f *finder) stalled(w schema.WorkerRow) {
	switch stalls := maybe.Of(w.EventLoopStalls); {
	case maybe.Of(w.EventLoopDelayP99LowS) >= stalledDelayS:
		f.add(StalledFrontend, w.Worker, "the event loop of %s was delayed by over %.0f ms at the 99th percentile", w.Worker, 1000**w.EventLoopDelayP99LowS)
	case stalls >= max(1, stallsPerSecond*maybe.Of(f.DurationS)):
		f.add(StalledFrontend, w.Worker, "the event loop of %s stalled %.0f times in %.1f s", w.Worker, stalls, *f.DurationS)
	}
}

// work is judged by counters: older SGLang prefill workers report no running requests while busy.
func work(w schema.WorkerRow) (amount float64, unit string) {
	amount, unit = maybe.Of(w.OutputTokens), "output tokens"
	if w.Role == schema.RolePrefill {
		amount, unit = maybe.Of(w.PromptTokens), "prompt tokens"
	}
	switch {
	case maybe.Known(amount):
	case w.Requests != nil:
		return *w.Requests, "requests"
	case w.Restarts == nil && w.Coverage > 0.99 && maybe.Of(w.Running) == 0: // counters appear with the first request
		return 0, unit
	}
	return amount, unit
}

// balance compares each worker of a role with the others. With fewer requests
// in flight than workers, some are bound to have little to do.
func (f *finder) balance(workers []schema.WorkerRow) {
	perWorker := maybe.Of(f.Concurrency) / float64(len(workers))
	amounts, itls := map[string][]float64{}, []float64{}
	for _, w := range workers {
		amount, unit := work(w)
		amounts[unit], itls = append(amounts[unit], amount), append(itls, maybe.Of(w.ITLP50S))
	}
	for _, w := range workers {
		amount, unit := work(w)
		others, itl := medianWithout(amounts[unit], amount), maybe.Of(w.ITLP50S)
		switch othersITL := medianWithout(itls, itl); {
		case perWorker >= 1 && amount < idleShare*others:
			f.add(IdleWorker, w.Worker, "%s handled %.0f %s, and the median of the other %s workers is %.0f", w.Worker, amount, unit, w.Role, others)
		case perWorker >= 2 && amount < laggingShare*others:
			f.add(LaggingWorker, w.Worker, "%s handled %.0f %s, which is %.0f%% of the median of the other %s workers, %.0f",
				w.Worker, amount, unit, 100*amount/others, w.Role, others)
		case itl >= laggingLatency*othersITL && maybe.Of(w.ITLP50LowS) > othersITL:
			f.add(LaggingWorker, w.Worker, "%s took about %.1f ms between tokens, and the median of the other %s workers is about %.1f ms",
				w.Worker, 1000*itl, w.Role, 1000*othersITL)
		}
	}
}

// medianWithout returns the median of the known values, less one that equals own.
func medianWithout(values []float64, own float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !maybe.Known(v) })
	if i := slices.Index(values, own); i >= 0 {
		values = slices.Delete(values, i, i+1)
	}
	if len(values) == 0 {
		return maybe.Unknown
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
