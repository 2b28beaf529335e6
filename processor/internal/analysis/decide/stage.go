package decide

import (
	"math"
	"slices"
)

// stage is the values of a moved limit under which the same entrants lead. An answer speaks of no others.
type stage struct {
	fromS, untilS float64
	// leaders are the winner, the runner-up and the best of another configuration, in order. The first stage has none.
	leaders []entrant
	// challenger is the winner that follows this one, or nil.
	challenger *entrant
	// contenders narrowly miss some value of the stage, and may be as good as its winner. They are in order of fromS.
	contenders []entrant
}

// stagesOf loosens the limit, and lets the entrants in one by one. It takes them in that order.
func stagesOf(c *contest, entrants []entrant) []stage {
	stages := []stage{{untilS: math.Inf(1)}}
	var leaders []entrant
	for _, e := range entrants {
		leaders = c.leadersAmong(append(slices.Clone(leaders), e))
		if slices.Contains(leaders, e) {
			stages[len(stages)-1].untilS = e.fromS
			stages = append(stages, stage{fromS: e.fromS, untilS: math.Inf(1), leaders: leaders})
		}
	}

	for i := len(stages) - 2; i > 0; i-- {
		next := stages[i+1]
		stages[i].challenger = next.challenger
		if next.leaders[0] != stages[i].leaders[0] {
			stages[i].challenger = &next.leaders[0]
		}
	}
	return stages
}

func (c *contest) leadersAmong(entrants []entrant) []entrant {
	slices.SortFunc(entrants, func(a, b entrant) int { return c.compareMerit(a.candidate, b.candidate) })
	leaders := entrants[:min(len(entrants), 2)]

	rival := slices.IndexFunc(entrants, func(e entrant) bool { return e.config != entrants[0].config })
	if rival >= len(leaders) {
		leaders = append(leaders, entrants[rival])
	}
	return leaders
}

func (s stage) contendersAmong(c *contest, entrants []entrant) (contenders []entrant) {
	for _, e := range entrants {
		isNearMiss := e.nearFromS < s.untilS && s.fromS < e.fromS
		if isNearMiss && (len(s.leaders) == 0 || c.mayCatchUp(s.leaders[0].candidate, e.candidate)) {
			contenders = append(contenders, e)
		}
	}
	return contenders
}

// contenderAt returns one that narrowly misses a value, or nil. It is the one that does so for longest, which keeps the outcomes few.
func (s stage) contenderAt(boundS float64) *entrant {
	for _, e := range slices.Backward(s.contenders) {
		if e.nearFromS <= boundS && boundS < e.fromS {
			return &e
		}
	}
	return nil
}

// nextChangeS returns the next value at which the answer or a note changes, or else the stage's end.
func (s stage) nextChangeS(figure string, afterS float64) float64 {
	var changesS []float64
	if len(s.leaders) > 0 {
		if least, most := s.leaders[0].means[figure].span(); least < most {
			changesS = append(changesS, justAbove(most))
		}
	}
	if s.challenger != nil {
		changesS = append(changesS, s.challenger.nearFromS)
	}
	if contender := s.contenderAt(afterS); contender != nil {
		changesS = append(changesS, contender.fromS)
	} else {
		for _, e := range s.contenders {
			changesS = append(changesS, e.nearFromS)
		}
	}

	nextS := s.untilS
	for _, changeS := range changesS {
		if changeS > afterS {
			nextS = min(nextS, changeS)
		}
	}
	return nextS
}
