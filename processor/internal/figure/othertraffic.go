package figure

import (
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
)

// ShareEnergy is for a window in which the client got only a share of the output tokens. It comes before Grade.
// The client's energy then lies between that share and the whole, so energy per token or request becomes an estimate.
// Its value stays the whole, as in its column.
func (s Set) ShareEnergy(clientShare float64) {
	for i := range s {
		entry := &s[i]
		low, high := entry.Low, entry.High
		if !maybe.Known(low) {
			low, high = entry.Value, entry.Value
		}

		switch entry.Figure.Unit {
		case "J/token", "J/request":
			entry.setBounds(low*clientShare, high)
		case "tokens/J":
			entry.setBounds(low, high/clientShare)
		default:
			continue
		}
		entry.doubt = reason.OtherTraffic
	}
}
