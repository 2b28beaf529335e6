// Package launcher turns the description of a job into a plan: which endpoints
// to scrape, and which worker uses which GPU. It reads its input and does no
// other I/O; in particular it resolves no names.
package launcher

import (
	"errors"

	"srtscope/schema"
)

// Job describes a deployment.
type Job struct {
	Targets []string // ROLE=URL
}

// Plan makes the plan of job.
func Plan(job Job) (schema.Plan, error) {
	plan := schema.Plan{Source: "flags", GPUs: []schema.GPU{}}
	if len(job.Targets) == 0 {
		return plan, errors.New("no targets: give --target ROLE=URL")
	}
	return plan, addTargets(&plan, job.Targets)
}
