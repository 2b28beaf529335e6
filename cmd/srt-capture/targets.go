package main

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
	"srtscope/launcher"
	"srtscope/schema"
	"srtscope/scraper"
)

// listedPlan is what --json prints.
type listedPlan struct {
	Targets    []listedTarget   `json:"targets"`
	GPUs       []listedGPU      `json:"gpus"`
	JobGPUs    []schema.JobGPUs `json:"job_gpus,omitempty"`
	Exporters  []listedExporter `json:"exporters,omitempty"`
	Unverified bool             `json:"unverified"`
	Warnings   []string         `json:"warnings"`
	ClientNode string           `json:"client_node,omitempty"`
	WantsPower bool             `json:"wants_power,omitempty"`
}

type listedTarget struct {
	URL    string `json:"url"`
	Role   string `json:"role"`
	Worker string `json:"worker"`
	Rank   int    `json:"rank"`
	*probe

	why string
}

type probe struct {
	Up      bool    `json:"up"`
	Engine  *string `json:"engine"`
	Samples *int    `json:"samples"`
	Problem string  `json:"problem,omitempty"`
}

type targetsOptions struct {
	job            launcher.Job
	scraper        scraper.Options
	power          sidecar.Power
	keyFile        string
	asJSON, probes bool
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
		RunE: func(cmd *cobra.Command, _ []string) error { return runTargets(cmd, &opts) },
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

func runTargets(cmd *cobra.Command, opts *targetsOptions) error {
	if opts.scraper.PowerTimeout <= 0 || opts.power.Wait < 0 {
		return cli.Usagef("--power-timeout must be above 0, and --power-wait cannot be negative")
	}
	if err := checkPowerPort(opts.power.Port); err != nil {
		return err
	}

	plan, err := launcher.Plan(opts.job)
	if err != nil {
		return cli.Usagef("%w", err)
	}
	plan.Warnings = append(plan.Warnings, gpuWarnings(cmd.Context(), plan, opts)...)
	for _, warning := range plan.Warnings {
		cli.Logger(cmd).Warn(warning)
	}
	if opts.power.Required && len(plan.GPUs) == 0 {
		return cli.Usagef("%w", sidecar.ErrNoGPUs)
	}

	listed := listPlan(plan)
	if opts.probes {
		if opts.scraper.APIKey, err = readAPIKey(cmd, opts.keyFile); err != nil {
			return cli.Usagef("%w", err)
		}
		for i, p := range sidecar.ProbeAll(cmd.Context(), plan.Targets, opts.scraper) {
			listed.Targets[i].setProbe(p)
		}
		listed.setGPUProbe(sidecar.ProbeGPUs(cmd.Context(), plan, opts.power, opts.scraper))
	}

	if opts.asJSON {
		err = cli.PrintJSON(cmd.OutOrStdout(), listed)
	} else {
		err = printPlan(cmd.OutOrStdout(), plan, listed, opts.probes)
	}
	if err != nil || !opts.probes {
		return err
	}
	return probeVerdict(listed, opts.asksForPower())
}

// gpuWarnings returns what may be wrong with the plan's GPUs, beyond what the plan says itself.
func gpuWarnings(ctx context.Context, plan schema.Plan, opts *targetsOptions) []string {
	check := hostCheck{ownNames: []string{opts.job.Hostname, opts.job.Getenv("SLURMD_NODENAME")}}
	if opts.probes {
		ctx, cancel := context.WithTimeout(ctx, lookupPatience)
		defer cancel()
		check.resolve = resolver(ctx)
	}

	warnings := check.warnings(plan)
	if gap := sidecar.PowerGap(plan); gap != "" && opts.asksForPower() {
		warnings = append(warnings, gap)
	}
	return warnings
}

func listPlan(plan schema.Plan) listedPlan {
	listed := listedPlan{
		Targets:    []listedTarget{},
		GPUs:       listGPUs(plan),
		JobGPUs:    plan.JobGPUs,
		Unverified: plan.Unverified,
		Warnings:   append([]string{}, plan.Warnings...),
		ClientNode: plan.ClientNode,
		WantsPower: plan.WantsPower,
	}
	for _, t := range plan.Targets {
		listed.Targets = append(listed.Targets, listedTarget{URL: t.URL, Role: t.Role, Worker: t.Worker, Rank: t.Rank, why: t.Why})
	}
	return listed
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

func (t *listedTarget) setProbe(p sidecar.Probe) {
	t.URL = p.URL
	t.probe = &probe{Up: p.Up, Problem: p.Problem}
	if p.Up {
		t.Samples = &p.Survey.Samples
	}
	if name := p.Survey.Engine(); name != "" {
		t.Engine = &name
	}
}

func printPlan(w io.Writer, plan schema.Plan, listed listedPlan, probed bool) error {
	table := cli.NewTable(w)
	printTargets(table, listed.Targets, probed)
	if len(plan.GPUs) > 0 {
		printWorkersGPUs(table, plan)
	}
	if len(plan.GPUs) > 0 && probed {
		printProbedGPUs(table, listed)
	}

	table.Printf("\n%d targets, %d GPU assignments, concurrencies %v\n", len(plan.Targets), len(plan.GPUs), plan.Concurrencies)
	for _, t := range listed.Targets {
		if probed && t.Problem != "" {
			table.Printf("WARNING: %s at %s %s\n", t.Worker, t.URL, t.Problem)
		}
	}
	for _, e := range listed.Exporters {
		for _, warning := range e.Warnings {
			table.Printf("WARNING: %s\n", warning)
		}
	}
	return table.Flush()
}

func printTargets(table *cli.Table, targets []listedTarget, probed bool) {
	if probed {
		table.Printf("WORKER\tRANK\tURL\tUP\tENGINE\tSAMPLES\tWHY\n")
	} else {
		table.Printf("WORKER\tRANK\tURL\tWHY\n")
	}

	for _, t := range targets {
		table.Printf("%s\t%d\t%s\t", t.Worker, t.Rank, t.URL)
		switch {
		case probed && t.Up:
			table.Printf("yes\t%s\t%d\t", *cmp.Or(t.Engine, new("unknown")), *t.Samples)
		case probed:
			table.Printf("NO\t-\t-\t")
		}
		table.Printf("%s\n", t.why)
	}
}
