package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
	"srtscope/launcher"
	"srtscope/schema"
	"srtscope/scraper"
)

type targetsOptions struct {
	job     launcher.Job
	scraper scraper.Options
	power   sidecar.Power
	keyFile string
	probes  bool
	asJSON  bool
}

// asksForPower is false for a recipe's telemetry, so that a probe of the servers does not wait for srt-slurm's exporters.
func (o *targetsOptions) asksForPower() bool {
	return o.power.On || o.power.Required || o.power.Port != 0
}

func targetsCommand() *cobra.Command {
	var opts targetsOptions
	cmd := &cobra.Command{
		Use:   "targets JOB [flags]",
		Short: "Show which endpoints would be scraped, and which GPUs measured",
		Long: `Show what 'srt-capture run' would record: each endpoint and why it was chosen, and the GPUs of
each worker. Use it to check the description of a job before you spend time on the job.

It contacts the servers and the GPU exporters only with --probe. Inside a SLURM job, it may ask
scontrol which GPUs the job holds.

` + jobHelp,
		Example: `  # Check that a server answers, and see which engine it is
  srt-capture targets --target agg=http://localhost:8000 --probe

  # See where a recipe puts its servers, before the job is queued
  srt-capture targets --recipe recipe.yaml --nodelist 'gpu[01-04]'

  # See where a running srt-slurm job has put them
  srt-capture targets --tachometer logs/tachometer_config.toml --recipe recipe.yaml

  # Check that the power of every worker's GPUs can be read
  srt-capture targets --job job.yaml --probe --power`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return cli.Usagef("an argument belongs to no flag; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: opts.run,
	}

	addJobFlags(cmd, &opts.job)

	flags := cmd.Flags()
	flags.BoolVar(&opts.probes, "probe", false,
		"ask each target and GPU exporter once, and exit 3 if a target does not answer")
	flags.BoolVar(&opts.power.On, "power", false,
		"with --probe, also exit 3 if a GPU cannot be measured; --power-port implies it")
	flags.BoolVar(&opts.power.Required, "require-power", false,
		"like --power, and also refuse a job without GPUs")
	addExporterFlags(cmd, &opts.power, &opts.scraper, 0)
	addRequestFlags(cmd, &opts.scraper, &opts.keyFile)
	cli.TitleFlags(cmd, "Flags for the probe")

	flags.BoolVar(&opts.asJSON, "json", false, "print JSON in place of the tables")
	cli.TitleFlags(cmd, "Flags for the output")
	return cmd
}

func (o *targetsOptions) run(cmd *cobra.Command, _ []string) error {
	if o.scraper.PowerTimeout <= 0 || o.power.Wait < 0 {
		return cli.Usagef("--power-timeout must be above 0, and --power-wait cannot be negative")
	}
	if err := checkPowerPort(o.power.Port); err != nil {
		return err
	}

	plan, err := launcher.Plan(o.job)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	plan.Warnings = append(plan.Warnings, o.gpuWarnings(cmd.Context(), plan)...)
	for _, warning := range plan.Warnings {
		cli.Logger(cmd).Warn(warning)
	}
	if o.power.Required && len(plan.GPUs) == 0 {
		return cli.Usagef("%w", sidecar.ErrNoGPUs)
	}

	listed := listPlan(plan)
	if o.probes {
		if err := o.probe(cmd, plan, &listed); err != nil {
			return err
		}
	}

	if o.asJSON {
		err = cli.PrintJSON(cmd.OutOrStdout(), listed)
	} else {
		err = printPlan(cmd.OutOrStdout(), plan, listed, o.probes)
	}
	if err != nil || !o.probes {
		return err
	}
	return probeVerdict(listed, o.asksForPower())
}

// gpuWarnings returns what may be wrong with the plan's GPUs, beyond what the plan says itself.
func (o *targetsOptions) gpuWarnings(ctx context.Context, plan schema.Plan) []string {
	check := hostCheck{ownNames: []string{o.job.Hostname, o.job.Getenv("SLURMD_NODENAME")}}
	if o.probes {
		ctx, cancel := context.WithTimeout(ctx, lookupPatience)
		defer cancel()
		check.resolve = resolver(ctx)
	}

	warnings := check.warnings(plan)
	if gap := sidecar.PowerGap(plan); gap != "" && o.asksForPower() {
		warnings = append(warnings, gap)
	}
	return warnings
}

// probe asks each target and GPU exporter once, and adds their answers to the list.
func (o *targetsOptions) probe(cmd *cobra.Command, plan schema.Plan, listed *listedPlan) error {
	key, err := readAPIKey(cmd, o.keyFile)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	o.scraper.APIKey = key

	for i, p := range sidecar.ProbeAll(cmd.Context(), plan.Targets, o.scraper) {
		listed.Targets[i].setProbe(p)
	}
	listed.setGPUProbe(sidecar.ProbeGPUs(cmd.Context(), plan, o.power, o.scraper))
	return nil
}

func probeVerdict(listed listedPlan, asksForPower bool) error {
	switch {
	case slices.ContainsFunc(listed.Targets, func(t listedTarget) bool { return !t.Up }):
		return cli.Exitf(cli.Invalid, "not every target answers")
	case !asksForPower:
		return nil
	case len(listed.GPUs) == 0:
		return cli.Exitf(cli.Invalid, "power is asked for, and the plan has no GPUs")
	case slices.ContainsFunc(listed.GPUs, func(g listedGPU) bool { return !g.Found }):
		return cli.Exitf(cli.Invalid, "not every GPU can be measured")
	}
	return nil
}
