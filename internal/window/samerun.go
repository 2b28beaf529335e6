package window

import (
	"math"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
)

// Counts is what any copy or summary of a result has too. What is unknown is -1, since NaN is no key of a map.
type Counts struct{ requests, inputTokens, outputTokens float64 }

// CountsOf returns those of a result.
func CountsOf(r *client.Result) Counts {
	known := func(number *float64) float64 { return maybe.Or(maybe.Of(number), -1) }
	return Counts{known(r.Completed), known(r.InputTokens), known(r.OutputTokens)}
}

// Fingerprint is the same each time that a run is read, from its file or from a copy of that file.
type Fingerprint struct {
	Counts
	durationS   float64
	concurrency int
	startUnix   float64 // 0 if it has no bounds
	savedNS     int64   // 0 if it has no date
}

// FingerprintOf takes a result that has a duration.
func FingerprintOf(r *client.Result) Fingerprint {
	f := Fingerprint{Counts: CountsOf(r), durationS: *r.DurationS, concurrency: r.LoadConcurrency()}
	if r.HasBounds() {
		f.startUnix = *r.StartUnix
	} else if r.SavedAt != nil {
		f.savedNS = r.SavedAt.UnixNano()
	}
	return f
}

// IsUnique reports whether no other run can have the fingerprint. A duration to the nanosecond is as good as a date.
func (f Fingerprint) IsUnique() bool {
	_, belowMillisecond := math.Modf(math.Round(f.durationS*1e9) / 1e6)
	return f.startUnix != 0 || f.savedNS != 0 || belowMillisecond != 0
}

// IsRunOf reports whether a result with the window's Counts tells of its run.
// Either may be another form of it: the power package's copy, or AIPerf's records.
func (w *Window) IsRunOf(r *client.Result) bool {
	own := w.Result
	sameLoad := r.LoadConcurrency() == 0 || own.LoadConcurrency() == 0 || r.LoadConcurrency() == own.LoadConcurrency()

	if r.HasBounds() && own.HasBounds() {
		// AIPerf's summary, its records and an older copy each have bounds of their own.
		sharedS := min(*r.EndUnix, *own.EndUnix) - max(*r.StartUnix, *own.StartUnix)
		mostlyShared := sharedS > min(*r.DurationS, *own.DurationS)/2
		return *r.StartUnix == *own.StartUnix || (sameLoad && (r.Converted || own.Converted) && mostlyShared)
	}

	const inAnyZone = "04:05"
	sameDate := r.SavedAt == nil || own.SavedAt == nil || r.SavedAt.Format(inAnyZone) == own.SavedAt.Format(inAnyZone)
	return *r.DurationS == *own.DurationS && sameLoad && sameDate
}
