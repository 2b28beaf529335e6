package status

import (
	"context"
	"slices"

	"srtscope/processor/internal/capture"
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
	silence := longestSilence(r.interval, usualTimeout)
	for skims := 0; between(r.reachedNS, r.newestNS).Abs() <= silence && r.lacksAnswers(); skims++ {
		if skims == r.look.seekSkims {
			r.gaveUpNS = r.reachedNS
			return nil
		}
		if err := r.read(ctx, tail); err != nil {
			return err
		}
	}
	return nil
}

// lacksAnswers passes over a target that is known not to have answered since its last error.
func (r *segmentReader) lacksAnswers() bool {
	answers := map[targetKey]int{}
	lastAnswerNS := map[targetKey]int64{}
	for key := range r.writer.share {
		answers[key] = 0
	}
	for _, h := range r.histories {
		answers[h.key] += h.records
		lastAnswerNS[h.key] = max(lastAnswerNS[h.key], h.answerNS)
	}

	for key, count := range answers {
		isFailing := r.look.lastErrorNS[key] >= max(r.reachedNS, lastAnswerNS[key])
		if count < answersForRate && !isFailing {
			return true
		}
	}
	return false
}

// gaveUpOn reports whether a target may have a recent answer, after its last error, beyond where the search for it ended.
func (l *look) gaveUpOn(t *target, s *sidecar) bool {
	return slices.ContainsFunc(l.segments, func(seg *segment) bool {
		return seg.gaveUpNS > l.lastErrorNS[t.key] && between(seg.gaveUpNS, l.presentNS(s)) <= s.silence
	})
}
