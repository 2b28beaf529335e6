package powerlog

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Faults says why the readings of some cards cannot be integrated over a span.
func (l *Log) Faults(cards []*Card, span window.Span) []schema.Detail {
	near := widened(span)

	faults := l.damageIn(cards, near)
	for _, card := range cards {
		faults = append(faults, card.checkOneCard(near)...)
	}
	faults = append(faults, checkOneName(cards, near)...)
	return append(faults, l.gaps(cards, span)...)
}

func widened(span window.Span) window.Span {
	return window.Span{From: span.From - nearS, To: span.To + nearS}
}

// damageIn returns the first case of each code. A file that gave no card at all may have been of any.
func (l *Log) damageIn(cards []*Card, near window.Span) (faults []schema.Detail) {
	add := func(list []damage) {
		for _, d := range list {
			if d.from <= near.To && d.to >= near.From && !slices.Contains(schema.Codes(faults...), d.Code) {
				faults = append(faults, d.Detail)
			}
		}
	}

	used := map[*source]bool{}
	for _, card := range cards {
		add(card.damage)
		for _, s := range card.sources {
			used[s] = true
		}
	}
	for _, s := range l.sources {
		if used[s] || !s.hasReadings {
			add(s.damage)
		}
	}
	return faults
}

// gaps tells of a log that misses the span once, and not for each of its cards.
func (l *Log) gaps(cards []*Card, span window.Span) (faults []schema.Detail) {
	missed := map[*source]bool{}
	for _, card := range cards {
		gapS, gaps := card.Cover(span.From, span.To)
		switch {
		case len(gaps) == 0:
		case len(card.Readings) == 0:
			faults = append(faults, reason.LogMissesWindow.Detailf("%s has no readings", card))
		case gapS > 0:
			faults = append(faults, reason.LogGap.Detailf("%s has no reading for %.2f s, and %g s are allowed%s",
				card, gapS, schema.MaxSampleGapS, l.zoneHint(card, span)))
		case !missed[card.sources[0]]:
			missed[card.sources[0]] = true
			faults = append(faults, l.notBracketed(card, span))
		}
	}
	return faults
}

func (l *Log) notBracketed(card *Card, span window.Span) schema.Detail {
	first, last := card.Readings[0].Unix, card.Readings[len(card.Readings)-1].Unix
	seen := fmt.Sprintf("the last reading of %s comes %.2f s before the window ends at %s", card, span.To-last, reason.Clock(span.To))
	if first > span.From {
		seen = fmt.Sprintf("the first reading of %s comes %.2f s after the window starts at %s",
			card, first-span.From, reason.Clock(span.From))
	}

	if hint := l.zoneHint(card, span); hint != "" {
		return reason.LogMissesWindow.Detailf("%s%s", seen, hint)
	}
	if slices.ContainsFunc(l.Cards(), func(other *Card) bool { return other.Bracket(span.From, span.To) != nil }) {
		return reason.LogOfOtherTime.Detailf("%s, though other GPUs cover it", seen)
	}
	return reason.LogTooShort.Detailf("%s", seen)
}
