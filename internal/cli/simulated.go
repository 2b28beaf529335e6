package cli

import "srtscope/schema"

// SimulatedWords say what is simulated of a run or a configuration. They are "" if nothing is.
func SimulatedWords(simulated, powerOnly bool) string {
	switch {
	case powerOnly:
		return "simulated power"
	case simulated:
		return "simulated"
	}
	return ""
}

// SimulatedWordsOf says it of several configurations together.
func SimulatedWordsOf(configs ...schema.Configuration) string {
	powerOnly := false
	for _, config := range configs {
		if config.Simulated && !config.SimulatedPowerOnly {
			return SimulatedWords(true, false)
		}
		powerOnly = powerOnly || config.SimulatedPowerOnly
	}
	return SimulatedWords(powerOnly, powerOnly)
}
