package status

import (
	"context"
	"slices"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
)

const (
	// maxSeekSkims, of maxSkimmedBytes each, bound the search for slow targets: 256 MiB.
	maxSeekSkims = 64
	// answersForRate are sought of each target.
	answersForRate = 2
)

// seekSlowTargets skims on, through the longest silence, while a target lacks its answers. Rounds
// go by the fastest target, so with large bodies they span less time than a request may take.
func (r *segmentReader) seekSlowTargets(ctx context.Context, tail *capture.Tail) error {
	if r.endedLongBeforeLastStart() {
		return nil
	}

	silence := longestSilence(r.interval, max(usualTimeout, boundedDuration(r.writer.TimeoutS)))
	for skims := 0; between(r.reachedNS, r.newestNS).Abs() <= silence; skims++ {
		sought := r.soughtTargets()
		if len(sought) == 0 {
			break
		}
		if skims == r.look.seekSkims {
			r.gaveUpNS = r.reachedNS
			r.notFound = sought
			break
		}
		if err := r.read(ctx, tail); err != nil {
			return err
		}
	}
	return nil
}

// endedLongBeforeLastStart spares the search in the segments of earlier attempts, which are told apart only once all are read.
func (r *segmentReader) endedLongBeforeLastStart() bool {
	latest := r.look.latestSidecar()
	return latest != r.writer && between(r.newestNS, latest.StartedNS) > attempts.ShardsStartWithin
}

// soughtTargets lack answers. It leaves out one that is known not to have answered since its last error.
func (r *segmentReader) soughtTargets() map[targetKey]bool {
	answers := map[targetKey]int{}
	for key := range r.writer.Share {
		answers[key] = 0
	}
	if r.writer.standsIn() {
		for key := range r.look.lastErrorNS {
			answers[key] = 0
		}
	}

	lastAnswerNS := map[targetKey]int64{}
	for _, h := range r.histories {
		answers[h.key] += h.records
		lastAnswerNS[h.key] = max(lastAnswerNS[h.key], h.answerNS)
	}

	sought := map[targetKey]bool{}
	for key, count := range answers {
		isFailing := r.look.lastErrorNS[key] >= max(r.reachedNS, lastAnswerNS[key])
		if count < answersForRate && !isFailing {
			sought[key] = true
		}
	}
	return sought
}

// gaveUpOn reports whether a target may have a recent answer beyond where the search for it ended.
func (l *look) gaveUpOn(t *target, s *sidecar) bool {
	return slices.ContainsFunc(l.segments, func(seg *segment) bool {
		return seg.notFound[t.key] && between(seg.gaveUpNS, l.presentNS(s)) <= s.silence
	})
}
