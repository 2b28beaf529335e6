// Package recipe works out where srt-slurm puts the processes of a recipe.
// docs/details/jobs.md states the rules.
package recipe

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/yamldoc"
	"srtscope/schema"
)

// Recipe describes one job, or with a sweep one for each point. Nothing tells a job which point it is,
// so only what holds at every point is planned.
type Recipe struct {
	sweep *sweep
}

// Read reads the recipe at path.
func Read(path string) (*Recipe, error) {
	root, err := yamldoc.Read(path)
	if err != nil {
		return nil, err
	}
	if base := root.Get("base"); base.Present() {
		return nil, base.Failf("this recipe holds variants: expected a plain one, as `srtctl resolve-override` writes")
	}
	if key := root.Get("processes"); key.Present() {
		return nil, key.Failf("this is a key of job files: give such a file with --job")
	}

	s, err := readSweep(root)
	if err != nil {
		return nil, err
	}
	first := s.walk(0).point()
	if _, err := readJob(first); err != nil {
		return nil, err
	}
	return &Recipe{sweep: s}, nil
}

// Deploy places the recipe on the nodes of a job: one list, or the two of a heterogeneous job.
func (r *Recipe) Deploy(groups [][]string) (*deploy.Deployment, error) {
	points := r.sweep.walk(len(slices.Concat(groups...)))
	first, err := deployPoint(points.point(), groups)
	if err != nil {
		return nil, err
	}

	gpusInDoubt := false
	for points.next() {
		other, err := deployPoint(points.point(), groups)
		if err != nil {
			return nil, err
		}
		if !first.sameTargetsAs(other) {
			return nil, points.differenceError()
		}
		if !gpusInDoubt && !first.sameGPUsAs(other) {
			gpusInDoubt = true
			first.deployment.Unverify("%v", points.gpusError())
		}
		first.addWarningsOf(other)
	}
	if points.cutShort {
		return nil, points.tooManyError()
	}
	if first.tooFew != nil {
		return nil, first.tooFew
	}

	// Even the GPUs that every point has are left out, since a part of a job's energy would pass for all of it.
	if gpusInDoubt {
		for i := range first.deployment.Processes {
			first.deployment.Processes[i].GPUs = nil
		}
	}

	if err := r.addFacts(&first.deployment.Facts); err != nil {
		return nil, err
	}
	return first.deployment, nil
}

// outcome is what one point gives on the job's nodes: a deployment, or the error that they are too few.
type outcome struct {
	deployment *deploy.Deployment
	tooFew     error

	// Points are compared by their plans, since deployments can differ in what no plan shows: on one node, say, in being data-parallel.
	gpus       []schema.GPU
	restOfPlan schema.Plan // without warnings
}

func deployPoint(root yamldoc.Value, groups [][]string) (outcome, error) {
	j, err := readJob(root)
	if err != nil {
		return outcome{}, err
	}
	d, err := j.deploy(groups)
	if _, short := errors.AsType[tooFewError](err); short {
		return outcome{tooFew: err}, nil
	}
	if err != nil {
		return outcome{}, err
	}

	plan, _ := d.Plan(deploy.Options{AllRanks: true, Locate: deploy.AsWritten}) // the caller meets any error when it plans
	gpus := plan.GPUs
	plan.GPUs = nil
	plan.Unverified = false
	plan.Warnings = nil
	return outcome{deployment: d, gpus: gpus, restOfPlan: plan}, nil
}

func (o outcome) sameTargetsAs(other outcome) bool {
	return fmt.Sprint(o.tooFew) == fmt.Sprint(other.tooFew) && reflect.DeepEqual(o.restOfPlan, other.restOfPlan)
}

func (o outcome) sameGPUsAs(other outcome) bool { return reflect.DeepEqual(o.gpus, other.gpus) }

func (o outcome) addWarningsOf(other outcome) {
	if o.deployment == nil {
		return
	}
	facts := &o.deployment.Facts
	facts.Unverified = facts.Unverified || other.deployment.Facts.Unverified
	facts.Warnings = distinct.Append(facts.Warnings, other.deployment.Facts.Warnings...)
}

// addFacts adds those that are the same at every point. So a swept concurrency is not expected:
// the other points' windows are in other jobs, and are not missing from this one.
func (r *Recipe) addFacts(plan *schema.Plan) (err error) {
	plan.Source = "recipe"

	plan.Name, err = agreed(r.sweep, func(root yamldoc.Value) string { return root.Get("name").Text("") })
	if err != nil {
		return err
	}
	plan.BenchmarkType, err = agreed(r.sweep, func(root yamldoc.Value) string { return root.Get("benchmark.type").Text("") })
	if err != nil {
		return err
	}
	plan.Concurrencies, err = agreed(r.sweep, func(root yamldoc.Value) []int {
		return root.Get("benchmark.concurrencies").Numbers(deploy.ParseConcurrencies)
	})
	if err != nil {
		return err
	}
	plan.WantsPower, err = agreed(r.sweep, func(root yamldoc.Value) bool {
		return root.Get("telemetry.enabled").Bool(false) || root.Get("telemetry.required").Bool(false)
	})
	return err
}

// Outline returns what the recipe says of a job whose nodes may be unknown. If its roles depend on the point, they are left out.
func (r *Recipe) Outline(groups [][]string) (deploy.Outline, error) {
	outline, err := agreed(r.sweep, func(root yamldoc.Value) deploy.Outline {
		j, err := readJob(root)
		if err != nil {
			return deploy.Outline{} // agreed finds the error in root
		}
		return j.outline()
	})
	if err != nil {
		return deploy.Outline{}, err
	}

	outline.FrontendType, err = agreed(r.sweep, readFrontendType)
	if err != nil {
		return deploy.Outline{}, err
	}
	if err := r.addFacts(&outline.Facts); err != nil {
		return deploy.Outline{}, err
	}

	if groups != nil {
		// The caller knows better where processes run, so a placement that fails or is in doubt is only left out.
		if d, err := r.Deploy(groups); err == nil && !d.Facts.Unverified {
			outline.Expected = d.Processes
			outline.Facts.ClientNode = d.Facts.ClientNode
		}
	}
	return outline, nil
}
