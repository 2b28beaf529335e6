package sidecar

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"srtscope/internal/warn"
	"srtscope/schema"
)

// defaultPowerPort is where dcgm-exporter and srt-dcgm listen under srt-slurm.
const defaultPowerPort = 9401

// Power configures the measurement of power.
type Power struct {
	On, Required bool
	Port         int // 0 for the recipe's, else the default
	Wait         time.Duration
}

func (p Power) portFor(plan schema.Plan) int { return cmp.Or(p.Port, plan.PowerPort, defaultPowerPort) }

// settlePower turns power off where it is not this run's to collect.
func settlePower(opts *Options, log *warn.Log) {
	switch inherited := opts.getenv(schema.WindowDirVariable); {
	case inherited != "":
		opts.Logger.Info("srt-slurm owns the power package, since " + schema.WindowDirVariable + " is set: " +
			"this run collects no power, and only windows are written")
		opts.Power = Power{}
	case opts.Shard.Index > 0:
		opts.Power = Power{}
	case !opts.Power.On && opts.Plan.WantsPower && !opts.Attached:
		log.Warnf("the recipe turns telemetry on, but power is measured only with --power")
	case opts.Power.On && len(opts.Plan.GPUs) == 0 && !opts.Power.Required:
		log.Warnf("%s", PowerGap(opts.Plan))
		opts.Power = Power{}
	case opts.Power.On && len(opts.Plan.GPUs) > 0 && len(opts.Plan.Concurrencies) == 0:
		opts.Logger.Info("no concurrencies are listed, so a missing window cannot be noticed: " +
			"to list them, give --concurrencies or CONC_LIST")
	}

	if gap := workersLeftOut(opts.Plan); opts.Power.On && gap != "" {
		log.Warnf("%s", gap)
	}
}

// PowerGap says what a measurement of the plan's power would miss, or returns "".
func PowerGap(plan schema.Plan) string {
	if len(plan.GPUs) == 0 {
		return "--power measures nothing, since the plan has no GPUs: " + gpusHint
	}
	return workersLeftOut(plan)
}

func workersLeftOut(plan schema.Plan) string {
	left := plan.WorkersWithoutGPUs()
	if len(left) == 0 {
		return ""
	}
	return fmt.Sprintf("the energy will leave out %s, whose GPUs are not in the plan: %s", strings.Join(left, ", "), gpusHint)
}

const gpusHint = "name them with --gpus, --job or --recipe"
