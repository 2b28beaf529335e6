package figure

import (
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

func init() {
	add(
		Figure{
			Name: "cpu_energy_j",
			Unit: "J",
			Meaning: "the energy of all nodes' CPUs, from their RAPL counters for each package and its memory (`dram`), or from the power of " +
				"each Grace socket",
			Scope:  Deployment,
			Source: Hosts,
			Amount: func(f *Facts) stats.Amount { return f.Hosts.CPUs.Amount },
			Limits: limitsOfCPUs,
		},
		Figure{
			Name:    "cpu_joules_per_output_token",
			Unit:    "J/token",
			Meaning: "`cpu_energy_j` over `client_output_tokens`",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Hosts,
			Amount:  func(f *Facts) stats.Amount { return perOutputToken(f, f.Hosts.CPUs.Amount) },
			Limits:  limitsOfCPUs,
		},
		Figure{
			Name:    "gpu_and_cpu_joules_per_output_token",
			Unit:    "J/token",
			Meaning: "`total_gpu_energy_j` and `cpu_energy_j` together, over `client_output_tokens`",
			Better:  Lower,
			Scope:   Deployment,
			Source:  PowerAndHosts,
			Amount:  func(f *Facts) stats.Amount { return perOutputToken(f, gpusAndCPUs(f)) },
			Limits:  limitsOfCPUs,
		},
		Figure{
			Name:    "node_energy_j",
			Unit:    "J",
			Meaning: "the energy of the whole nodes, GPUs and CPUs included, as their management controllers (BMCs) report it",
			Scope:   Deployment,
			Source:  Hosts,
			Amount:  func(f *Facts) stats.Amount { return f.Hosts.Nodes.Amount },
			Limits:  limitsOfNodes,
		},
		Figure{
			Name:    "node_joules_per_output_token",
			Unit:    "J/token",
			Meaning: "`node_energy_j` over `client_output_tokens`",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Hosts,
			Amount:  func(f *Facts) stats.Amount { return perOutputToken(f, f.Hosts.Nodes.Amount) },
			Limits:  limitsOfNodes,
		},
	)
}

func limitsOfCPUs(f *Facts) []schema.Detail { return f.Hosts.CPUs.Limits }

func limitsOfNodes(f *Facts) []schema.Detail { return f.Hosts.Nodes.Limits }

func perOutputToken(f *Facts, joules stats.Amount) stats.Amount {
	return joules.Per(validCount(f, "client_output_tokens"))
}

// gpusAndCPUs is unknown unless both are known.
func gpusAndCPUs(f *Facts) stats.Amount {
	if !f.Energy.Known() || !f.Hosts.CPUs.Known() {
		return stats.Unknown()
	}
	return f.Energy.Amount().Plus(f.Hosts.CPUs.Amount)
}
