package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// Options adjusts the rule.
type Options struct {
	AllRanks   bool
	RouterPort int // 0 unless the user gave one
	Locate     Locator
}

// Plan applies the rule of d's frontend type.
func (d *Deployment) Plan(opts Options) (schema.Plan, error) {
	plan := d.Facts
	plan.Warnings = slices.Clone(plan.Warnings)
	plan.FrontendType = d.FrontendType
	if d.Public.Host != "" {
		plan.PublicURL = "http://" + d.Public.String()
	}

	if err := d.CheckDirect(); err != nil {
		return plan, fmt.Errorf("frontend.type: %w", err)
	}
	if !d.Direct() {
		d.addFrontends(&plan, opts)
	}

	for _, p := range d.Processes {
		plan.GPUs = append(plan.GPUs, p.Assignments(opts.Locate)...)
	}
	err := d.addWorkers(&plan, opts)
	return plan, err
}

func (d *Deployment) addFrontends(plan *schema.Plan, opts Options) {
	r := d.rule()
	if r.router && opts.RouterPort != 0 && d.RouterPort != 0 && opts.RouterPort != d.RouterPort {
		warning := fmt.Sprintf("the job puts the router's metrics on port %d, but --router-metrics-port %d is used: "+
			"leave the flag out, unless the job is wrong", d.RouterPort, opts.RouterPort)
		plan.Warnings = append(plan.Warnings, warning)
	}

	seen := map[Address]bool{}
	for _, address := range d.Frontends {
		why := "a " + cmp.Or(d.FrontendType, "listed") + " frontend"
		switch {
		case r.router && opts.RouterPort != 0:
			address.Port = opts.RouterPort
			why += ", on --router-metrics-port"
		case r.router && d.RouterPort != 0:
			address.Port = d.RouterPort
			why += ", on the job's port for metrics"
		case r.router:
			address.Port = DefaultRouterPort
			why += ", on the default port for metrics"
		case d.MayBeNginx:
			why = "the public endpoint: a frontend, or nginx before several"
		case !slices.Contains(d.Frontends, d.Public):
			why += ", behind nginx"
		}
		if seen[address] {
			continue
		}

		plan.Targets = append(plan.Targets, schema.Target{
			URL:         "http://" + address.String() + r.path,
			Role:        schema.RoleFrontend,
			Worker:      WorkerName(schema.RoleFrontend, len(seen)),
			Host:        address.Host,
			Engine:      r.engine,
			Why:         why,
			MetricsOnly: r.router,
		})
		seen[address] = true
	}
}

func (d *Deployment) addWorkers(plan *schema.Plan, opts Options) error {
	r := d.rule()
	direct := d.Direct()
	owners := map[Address]Process{}
	portless := 0
	for _, p := range d.Processes {
		address, key := d.MetricsAddress(p)
		why, needed := r.why(p, address, opts)
		switch other, taken := owners[address]; {
		case why == "" || p.NoMetrics:
			continue
		case address.Port == 0 && needed:
			return fmt.Errorf("processes: %s rank %d has no %s: expected one, since that is where a %s worker's metrics are",
				p.Name(), p.Rank, key, d.FrontendType)
		case address.Port == 0:
			portless++
			continue
		case taken:
			return fmt.Errorf("processes: %s rank %d and %s rank %d both have %s: expected a different %s for each",
				other.Name(), other.Rank, p.Name(), p.Rank, address, key)
		}
		owners[address] = p

		plan.Targets = append(plan.Targets, schema.Target{
			URL:      "http://" + address.String() + d.workerPath(p),
			Role:     p.Role,
			Worker:   p.Name(),
			Rank:     p.Rank,
			Host:     p.Host,
			Direct:   direct && p.Rank == 0,
			Engine:   cmp.Or(r.engine, p.Engine),
			Why:      why + ", on its " + key,
			Follower: !needed,
		})
		if direct && p.Rank == 0 {
			plan.PublicURL = "http://" + address.String()
		}
	}

	if portless > 0 {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("--all-ranks: %d %s no port to scrape under a %s frontend",
			portless, reason.OneOrMany(portless, "follower has", "followers have"), cmp.Or(d.FrontendType, "listed")))
	}
	return nil
}
