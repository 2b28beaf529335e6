// Package launcher turns the description of a job into a plan: which endpoints
// to scrape, and which worker uses which GPU. It reads its input and does no
// other I/O; in particular it resolves no names.
package launcher

import (
	"cmp"
	"errors"
	"fmt"

	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/jobfile"
	"srtscope/launcher/internal/srtenv"
	"srtscope/schema"
)

// Defaults of a Job.
const (
	DefaultRouterPort = deploy.DefaultRouterPort
	DefaultMaxNodes   = 100_000
)

// Job describes a deployment, in the terms of srt-capture's flags. Without
// File, Recipe and Tachometer, srt-slurm's variables describe it.
type Job struct {
	File       string
	Recipe     string
	Nodelist   string   // for Recipe; by default from SLURM's variables
	Tachometer string   // srt-slurm's tachometer_config.toml; Recipe may add to it
	Targets    []string // ROLE=URL
	GPUs       []string // ROLE=HOST:0,1
	JobGPUs    []string // NODES:4-7, the GPUs that the job holds there; by default from SLURM

	Concurrencies string
	AllRanks      bool
	RouterPort    int // 0 for the job's own, else DefaultRouterPort
	MaxNodes      int

	Getenv   func(string) string
	Hostname string // of the machine whose variables those are; it may be ""
	// ShowJob returns the output of `scontrol show job --details ID`. It may be nil,
	// and is called at most once, if the variables do not tell the job's GPUs.
	ShowJob func(id string) (string, error)
	// Hurried keeps ShowJob from being called only to check GPUs that need no mapping.
	Hurried bool
}

func (j Job) maxNodes() int { return cmp.Or(j.MaxNodes, DefaultMaxNodes) }

// FlagError is a mistake on the command line itself, as opposed to one in the
// files and variables that it points to.
type FlagError struct{ error }

// Plan makes the plan of job. With an error other than a FlagError it also
// returns what could be planned in spite of it, which may be nothing.
func Plan(job Job) (schema.Plan, error) {
	flags, err := parseFlags(job)
	if err != nil {
		return schema.Plan{}, FlagError{err}
	}

	d, err := readDeployment(job)
	locator := newLocator(job, flags, d)
	plan, ruleErr := applyRule(job, d, locator.Locate)
	err = errors.Join(err, ruleErr)
	flags.addTo(&plan, locator.Locate)
	locator.Report(&plan)

	if err == nil && len(plan.Targets)+len(plan.GPUs)+len(flags.gpus) == 0 {
		err = errors.New("no job is described: give --target ROLE=URL, --job FILE, --recipe FILE or --tachometer FILE, " +
			"or run inside an srt-slurm custom benchmark")
	}
	return plan, errors.Join(err, setConcurrencies(&plan, flags.concurrencies, job.Getenv))
}

// readDeployment returns nil if nothing describes one, and may return a part of it with an error.
func readDeployment(job Job) (*deploy.Deployment, error) {
	switch {
	case job.File != "":
		return jobfile.Read(job.File)
	case job.Tachometer != "":
		return deployTachometer(job)
	case job.Recipe != "":
		return deployRecipe(job)
	}
	return srtenv.Read(job.Getenv)
}

func applyRule(job Job, d *deploy.Deployment, locate deploy.Locator) (schema.Plan, error) {
	if d == nil {
		return schema.Plan{}, nil
	}

	plan, err := d.Plan(deploy.Options{AllRanks: job.AllRanks, RouterPort: job.RouterPort, Locate: locate})
	if err != nil {
		source := cmp.Or(job.File, job.Tachometer, job.Recipe, "srt-slurm's variables")
		return schema.Plan{}, fmt.Errorf("%s: %w", source, err)
	}
	return plan, nil
}

// setConcurrencies prefers what the client really runs to what a file lists.
func setConcurrencies(plan *schema.Plan, fromFlag []int, getenv func(string) string) error {
	if len(fromFlag) > 0 {
		plan.Concurrencies = fromFlag
		return nil
	}
	for _, name := range []string{"CONC_LIST", "CONC"} {
		list, err := deploy.ParseConcurrencies(getenv(name))
		if err != nil {
			plan.Concurrencies = nil
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(list) > 0 {
			plan.Concurrencies = list
			return nil
		}
	}
	return nil
}
