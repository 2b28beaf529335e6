package signals

import "srtscope/internal/engine"

// rule is one part of one source in the table of engines.
type rule struct {
	engine.Part
	term   Term
	bit    uint32 // among the parts of its source
	source *sourceRule
}

type sourceRule struct {
	engine.Source
	signal engine.Signal
	rank   int    // the lowest wins
	needs  uint32 // the bits of the parts that are not optional
}

type ruleKey struct{ engine, name string }

var rules = func() map[ruleKey][]rule {
	all := map[ruleKey][]rule{}
	rank := 0
	for _, e := range engine.All {
		for signal := range engine.NumSignals {
			for _, source := range e.Signals[signal] {
				addRules(all, e.Name, &sourceRule{Source: source, signal: signal, rank: rank})
				rank++
			}
		}
	}
	return all
}()

func addRules(all map[ruleKey][]rule, engineName string, source *sourceRule) {
	bit := uint32(1)
	for term, parts := range [NumTerms][]engine.Part{Sum: source.Sum, Less: source.Less, Over: source.Over} {
		for _, part := range parts {
			key := ruleKey{engineName, part.Name}
			if part.Engine != "" {
				key.engine = part.Engine
			}
			if source.signal.IsLatency() {
				key.name += "_bucket"
			}
			all[key] = append(all[key], rule{Part: part, term: Term(term), bit: bit, source: source})

			if !part.Optional {
				source.needs |= bit
			}
			bit <<= 1
		}
	}
}

// rulesOf returns the rules that a metric is a part of, and whether its engine is one that runs the model.
func rulesOf(metric string) (candidates []rule, infers bool) {
	index, name := engine.Split(metric)
	if index < 0 {
		return nil, false
	}
	return rules[ruleKey{engine.All[index].Name, name}], engine.All[index].Infers
}

// MayGiveSignal reports whether a Tracker or a GPUTracker has any use for the series of a metric.
func MayGiveSignal(metric string) bool {
	_, ofGPU := engine.FindGPUName(metric)
	candidates, _ := rulesOf(metric)
	return ofGPU || len(candidates) > 0
}
