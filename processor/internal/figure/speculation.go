package figure

import (
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
)

func init() {
	add(
		Figure{
			Name:    "spec_acceptance_rate",
			Unit:    share,
			Meaning: "the part of the draft tokens of speculative decoding that was accepted",
			Better:  Higher,
			Scope:   Both,
			Source:  Servers,
			Amount: func(f *Facts) stats.Amount {
				return f.Servers.Generating.Ratio(engine.AcceptanceRate).Or(f.Servers.Generating.RecentAcceptance())
			},
			Doubt: onlyRecentAcceptance,
		},
		Figure{
			Name: "spec_accepted_length",
			Unit: "tokens",
			Meaning: "the mean number of tokens that a request got from one step of speculative decoding: the accepted draft tokens, plus " +
				"the one that every step gives",
			Better: Higher,
			Scope:  Both,
			Source: Servers,
			Amount: func(f *Facts) stats.Amount { return f.Servers.Generating.Ratio(engine.AcceptedLength) },
			Least:  1,
		},
	)
}

func onlyRecentAcceptance(f *Facts) *reason.Reason {
	if f.Servers.Generating.Ratio(engine.AcceptanceRate).Known() {
		return nil
	}
	return reason.OnlyRecentBatches
}
