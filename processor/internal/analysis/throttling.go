package analysis

import (
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Shares of a GPU's readings.
const (
	minThrottledShare = 0.10
	// limitingThrottledShare makes it a limit. A GPU under full load touches its power cap now and then.
	limitingThrottledShare = 0.5
)

func (w *examinedWindow) addThrottling() {
	for _, gpu := range w.Throttled {
		if gpu.Share < minThrottledShare {
			continue
		}

		name := gpu.GPU
		if gpu.Worker != "" {
			name += " (" + gpu.Worker + ")"
		}
		detail := reason.GPUThrottled.Detailf("%s was slowed by %s in %.0f%% of its readings",
			name, strings.Join(gpu.By, " and "), 100*gpu.Share)
		w.seen = append(w.seen, &sighting{Problem: reason.Problem{Detail: detail, Worker: gpu.Worker}, gpu: &gpu})
	}
}

func isSlowed(s suspect) bool {
	return s.gpu.Share >= limitingThrottledShare && (!isPrefill(s) || s.window.prefillTakesTime())
}

// prefillTakesTime reports whether faster prefill workers would show: they have a queue, or a quarter as many requests as decode runs.
func (w *examinedWindow) prefillTakesTime() bool {
	const leastShare = 0.25
	isBrief := w.value("prefill_running") < leastShare*w.value("running")
	return w.teams[schema.RolePrefill].waiting >= 1 || !isBrief
}

func isCapped(s suspect) bool { return isSlowed(s) && s.gpu.CappedShare >= limitingThrottledShare }

// lagsWhileSlowed reports whether the slowed GPU may explain why its worker lags. It does not if the others' GPUs are all slowed too.
func lagsWhileSlowed(s suspect) bool {
	atFullSpeed := func(other *run.Worker) bool {
		return other.Figures.Value("gpu_throttled_share") < limitingThrottledShare
	}
	return isSlowed(s) && s.alsoHas(reason.LaggingWorker) && slices.ContainsFunc(s.team().workers, atFullSpeed)
}

func lagsWhileCapped(s suspect) bool { return isCapped(s) && lagsWhileSlowed(s) }
