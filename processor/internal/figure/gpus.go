package figure

func init() {
	add(
		Figure{
			Name: "gpus",
			Unit: "GPUs",
			Meaning: "the number of GPUs: those whose power is counted or, without power, those that the job names, or else all that the " +
				"exporters report",
			Scope:   Both,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.GPUs.Count },
		},
		Figure{
			Name:    "gpu_util_pct",
			Unit:    "%",
			Meaning: "the mean of the GPUs' readings of utilization",
			Scope:   Both,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.GPUs.UtilizationPct },
		},
		Figure{
			Name:    "gpu_util_impossible",
			Unit:    "readings",
			Meaning: "the readings of utilization outside 0 to 100, which the mean leaves out",
			Better:  Lower,
			Scope:   Both,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.GPUs.ImpossibleReadings },
		},
		Figure{
			Name:    "gpu_throttled_share",
			Unit:    share,
			Meaning: "the share of a GPU's readings in which its clock was held down; of several GPUs, the highest",
			Better:  Lower,
			Scope:   Both,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.GPUs.ThrottledShare },
		},
	)
}
