package powerlog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"srtscope/internal/window"
)

// Zones lie between these offsets from UTC, and on quarters of an hour.
const (
	minOffsetS  = -12 * hourS
	maxOffsetS  = 14 * hourS
	offsetStepS = hourS / 4
	maxHinted   = 3
)

// zoneHint names the zones in which a card's readings would cover a span that they miss altogether, and the most of all the
// windows. It returns "" if there is none, and else a clause that follows what was seen.
func (l *Log) zoneHint(card *Card, span window.Span) string {
	if !card.sources[0].localTimes || len(card.readingsIn(span)) > 0 {
		return ""
	}
	usedS := offsetAt(l.opts.Zone, span.From)
	if card.betterOffsetsS == nil {
		card.betterOffsetsS = new(betterOffsets(card, l.opts.Windows, usedS))
	}

	var flags []string
	for _, offsetS := range *card.betterOffsetsS {
		if len(flags) < maxHinted && card.coversIn(span, offsetS-usedS) {
			flags = append(flags, "--timezone "+offsetText(offsetS))
		}
	}
	if len(flags) == 0 {
		return ""
	}
	return fmt.Sprintf("; the log's times name no zone, and were read as %s: it would fit with %s",
		offsetText(usedS), strings.Join(flags, " or "))
}

// betterOffsets returns those under which the card covers the most windows, if that is more than now. The likeliest come first.
func betterOffsets(card *Card, windows []window.Span, usedS float64) (offsetsS []float64) {
	count := func(offsetS float64) (covered int) {
		for _, w := range windows {
			if card.coversIn(w, offsetS-usedS) {
				covered++
			}
		}
		return covered
	}

	most := count(usedS) + 1
	for offsetS := float64(minOffsetS); offsetS <= maxOffsetS; offsetS += offsetStepS {
		switch covered := count(offsetS); {
		case covered > most:
			most = covered
			offsetsS = []float64{offsetS}
		case covered == most:
			offsetsS = append(offsetsS, offsetS)
		}
	}

	isOdd := func(offsetS float64) bool { return math.Mod(offsetS, hourS) != 0 }
	if whole := slices.DeleteFunc(slices.Clone(offsetsS), isOdd); len(whole) > 0 {
		offsetsS = whole
	}
	slices.SortStableFunc(offsetsS, func(a, b float64) int { return cmp.Compare(math.Abs(a-usedS), math.Abs(b-usedS)) })
	return offsetsS
}

// coversIn reports whether the card has readings at both ends of a span, in a zone that is further east by some seconds.
func (c *Card) coversIn(span window.Span, eastS float64) bool {
	start := window.Span{From: span.From + eastS - nearS, To: span.From + eastS}
	end := window.Span{From: span.To + eastS, To: span.To + eastS + nearS}
	return len(c.readingsIn(start)) > 0 && len(c.readingsIn(end)) > 0
}

// Offset returns that of the zone in which local times were read, at the first window, such as +02:00.
func (l *Log) Offset() string {
	var unix float64
	if len(l.opts.Windows) > 0 {
		unix = l.opts.Windows[0].From
	}
	return offsetText(offsetAt(l.opts.Zone, unix))
}

func offsetText(offsetS float64) string {
	sign := "+"
	if offsetS < 0 {
		sign = "-"
	}
	minutes := int(math.Abs(offsetS)) / 60
	return fmt.Sprintf("%s%02d:%02d", sign, minutes/60, minutes%60)
}
