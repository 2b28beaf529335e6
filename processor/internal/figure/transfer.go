package figure

import (
	"srtscope/internal/engine"
	"srtscope/processor/internal/stats"
)

// An engine reports a transfer on one side only, so prefill and decode workers add up.
func init() {
	add(
		Figure{
			Name: "kv_transfer_bytes",
			Unit: "bytes",
			Meaning: "the bytes of KV cache that were sent from prefill to decode workers; SGLang counts them at the sender, and the other " +
				"engines at the receiver",
			Scope:  Both,
			Source: Servers,
			Amount: func(f *Facts) stats.Amount { return f.Servers.Workers.Count(engine.TransferBytes) },
		},
		meanTime("kv_transfer_time_mean_s", Both,
			"the mean time of one KV transfer; transfers overlap, so this does not tell the speed of the link",
			func(f *Facts) stats.Amount { return f.Servers.Workers.Ratio(engine.TransferTime) }),
		Figure{
			Name:    "kv_transfer_failures",
			Unit:    "failures",
			Meaning: "the KV transfers that failed, or expired unread; both sides may count the same one",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Amount:  func(f *Facts) stats.Amount { return f.Servers.Workers.Count(engine.TransferFailures) },
		},
	)
}
