package claim

import (
	"slices"
	"strings"

	"srtscope/internal/reason"
)

// groupTest picks some groups.
type groupTest func(*group) bool

func hasCode(codes ...string) groupTest {
	return func(g *group) bool { return slices.Contains(codes, g.told().Code) }
}

// says is for the warnings that have no code.
func says(words string) groupTest {
	return func(g *group) bool { return strings.Contains(g.told().Message, words) }
}

// consequences are what follows from a cause, and so is told with it.
var consequences = []struct{ cause, effect groupTest }{
	{says("the sidecar was killed"), says(" breaks off at line ")},
	{says("the sidecar was killed"), hasCode(reason.ManifestNotComplete.Code)},
	{hasCode(reason.InContract(reason.Lifecycle)...), hasCode(reason.ManifestNotComplete.Code)},
	{hasCode(reason.DeviceMissing.Code), hasCode(reason.WindowNotBracketed.Code)},
	{hasCode(reason.ResultPathInvalid.Code, reason.WindowMalformed.Code), hasCode(reason.WindowMissing.Code)},
}

func (t *teller) joinConsequences(groups []*group) []*group {
	for _, c := range consequences {
		place := slices.IndexFunc(groups, c.cause)
		if place < 0 {
			continue
		}

		cause := groups[place]
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			follows := g != cause && c.effect(g)
			if follows {
				t.absorb(cause, g)
			}
			return follows
		})
	}
	return groups
}

func (t *teller) absorb(cause, effect *group) {
	if seen, _ := withoutRemedy(effect.told().Detail); !strings.Contains(cause.told().Message, seen) {
		cause.further = append(cause.further, t.sentenceOf(effect.told()))
	}
	if effect.gravity() > cause.gravity() || effect.gravestReason().Energy > cause.gravestReason().Energy {
		cause.countsAs = effect.gravestReason()
	}
	if len(cause.cause.charts) == 0 {
		cause.cause.charts = ofServers
	}
}
