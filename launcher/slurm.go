package launcher

import (
	"errors"
	"fmt"
	"slices"

	"srtscope/launcher/internal/allocation"
	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/nodelist"
	"srtscope/launcher/internal/recipe"
	"srtscope/launcher/internal/srtenv"
)

func deployRecipe(job Job) (*deploy.Deployment, error) {
	r, err := recipe.Read(job.Recipe)
	if err != nil {
		return nil, err
	}
	env, err := srtenv.Read(job.Getenv)
	if err != nil {
		return nil, err
	}
	groups, err := nodeGroups(job)
	if err != nil {
		return nil, err
	}

	if groups == nil {
		missing := job.Recipe + " needs the job's nodes, and SLURM_JOB_NODELIST is not set: give --nodelist"
		if env == nil {
			return nil, errors.New(missing)
		}
		env.Facts.Warnings = append(env.Facts.Warnings, missing)
		return env, nil
	}

	d, err := r.Deploy(groups)
	if err != nil {
		return nil, err
	}
	if env != nil {
		srtenv.Apply(d, env)
	}
	return d, nil
}

func newLocator(job Job, f flags, d *deploy.Deployment) *allocation.Locator {
	processes := f.gpus
	if d != nil {
		processes = slices.Concat(d.Processes, f.gpus)
	}

	return allocation.NewLocator(processes, allocation.Sources{
		Given:    f.jobGPUs,
		Getenv:   job.Getenv,
		ShowJob:  job.ShowJob,
		Hurried:  job.Hurried,
		Hostname: job.Hostname,
		Nodes:    func() []string { return allocatedNodes(job) },
	})
}

// allocatedNodes prefers SLURM's list to --nodelist, which may be a part of it. It returns none if they are unknown.
func allocatedNodes(job Job) []string {
	bySlurm := job
	bySlurm.Nodelist = ""
	groups, err := nodeGroups(bySlurm)
	if err == nil && groups == nil {
		groups, _ = nodeGroups(job) // a recipe has met the error
	}
	return slices.Concat(groups...)
}

// nodeGroups returns the job's nodes: one list, two in a heterogeneous job, or none if they are unknown.
func nodeGroups(job Job) (groups [][]string, err error) {
	sources, err := nodelistSources(job)
	if err != nil {
		return nil, err
	}

	seen := map[string]bool{}
	for _, s := range sources {
		nodes, err := nodelist.Expand(s.list, job.maxNodes())
		if err != nil {
			return nil, fmt.Errorf("the nodelist in %s: %w", s.name, err)
		}
		for _, node := range nodes {
			if seen[node] {
				return nil, fmt.Errorf("the nodelist in %s: expected each node once, not %s twice", s.name, node)
			}
			seen[node] = true
		}
		groups = append(groups, nodes)
	}
	return groups, nil
}

// nodelistSource is a flag or a variable, with its value.
type nodelistSource struct{ name, list string }

// nodelistSources returns one for each group of the job's nodes.
func nodelistSources(job Job) ([]nodelistSource, error) {
	variable := func(name string) nodelistSource { return nodelistSource{name, job.Getenv(name)} }

	switch hetSize := job.Getenv("SLURM_HET_SIZE"); {
	case job.Nodelist != "":
		return []nodelistSource{{"--nodelist", job.Nodelist}}, nil
	case hetSize == "2":
		return []nodelistSource{variable("SLURM_JOB_NODELIST_HET_GROUP_0"), variable("SLURM_JOB_NODELIST_HET_GROUP_1")}, nil
	case hetSize != "" && hetSize != "1":
		return nil, fmt.Errorf("SLURM_HET_SIZE: expected 2, a group for prefill and one for decode, not %q: "+
			"describe this job with --job", hetSize)
	case job.Getenv("SLURM_JOB_NODELIST") != "":
		return []nodelistSource{variable("SLURM_JOB_NODELIST")}, nil
	case job.Getenv("SLURM_NODELIST") != "":
		return []nodelistSource{variable("SLURM_NODELIST")}, nil
	}
	return nil, nil
}
