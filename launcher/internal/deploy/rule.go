package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"srtscope/internal/engine"
	"srtscope/schema"
)

// Frontend types.
const (
	Dynamo       = "dynamo"
	VLLM         = "vllm"
	SGLang       = "sglang"
	SGLangRouter = "sglang-router"
	VLLMRouter   = "vllm-router"
	TRTLLMServe  = "trtllm_serve"
)

// PublicPort is where srt-slurm lets clients connect.
const PublicPort = 8000

// rule says which endpoints one type of frontend has.
type rule struct {
	path   string
	engine string // the one it implies

	router   bool // its metrics are on a port of their own
	balanced bool // several may stand behind nginx
	// A lone aggregate worker serves the public port itself: always, or when it is alone.
	alwaysDirect, directIfAlone bool

	sysPort bool // workers serve metrics on sys_port, not on http_port
	// Beside leaders, scrape processes that run their own engines, or all that have a port.
	dataParallel, everyPort bool
}

var rules = map[string]rule{
	Dynamo:       {path: "/metrics", balanced: true, sysPort: true, dataParallel: true},
	VLLM:         {path: "/metrics", engine: engine.VLLM, alwaysDirect: true},
	SGLang:       {path: "/metrics", engine: engine.SGLang, alwaysDirect: true},
	SGLangRouter: {path: "/metrics", engine: engine.SGLang, balanced: true, router: true},
	VLLMRouter:   {path: "/metrics", engine: engine.VLLM, balanced: true, router: true, everyPort: true},
	TRTLLMServe:  {path: "/prometheus/metrics", engine: engine.TRTLLM, directIfAlone: true},
}

// FrontendTypes lists the known types.
func FrontendTypes() []string { return slices.Sorted(maps.Keys(rules)) }

// Balanced reports whether several frontends of d's type may stand behind nginx.
func (d *Deployment) Balanced() bool { return rules[d.FrontendType].balanced }

// Direct reports whether clients reach the one worker without a frontend.
func (d *Deployment) Direct() bool {
	r := rules[d.FrontendType]
	return r.alwaysDirect || (r.directIfAlone && d.loneAggregate())
}

func (d *Deployment) loneAggregate() bool {
	return len(d.Leaders(schema.RoleAgg)) == 1 && len(d.Leaders(schema.RolePrefill))+len(d.Leaders(schema.RoleDecode)) == 0
}

// MetricsAddress returns where p serves metrics, and the key that gave the port. The port is 0 if it has none.
func (d *Deployment) MetricsAddress(p Process) (address Address, key string) {
	switch {
	case p.Known != nil:
		return *p.Known, "address from srt-slurm"
	case p.Rank == 0 && d.Direct():
		return Address{p.Host, cmp.Or(d.Public.Port, p.HTTPPort, PublicPort)}, "public port"
	case rules[d.FrontendType].sysPort:
		return Address{p.Host, p.SysPort}, "sys_port"
	}
	return Address{p.Host, p.HTTPPort}, "http_port"
}

// Options adjusts the rule.
type Options struct {
	AllRanks   bool
	RouterPort int
}

// Plan applies the rule of d's frontend type.
func (d *Deployment) Plan(opts Options) (schema.Plan, error) {
	r, direct, plan := rules[d.FrontendType], d.Direct(), d.Facts
	plan.FrontendType = d.FrontendType
	if direct && !d.loneAggregate() {
		return plan, fmt.Errorf("frontend.type: %s serves one aggregate worker itself: expected exactly one worker, of role agg, or the type %[1]s-router", d.FrontendType)
	}
	if d.Public.Host != "" {
		plan.PublicURL = "http://" + d.Public.String()
	}
	if !direct {
		plan.Targets = d.frontendTargets(r, opts)
	}

	owners, portless := map[Address]Process{}, 0
	for _, p := range d.Processes {
		plan.GPUs = append(plan.GPUs, p.Assignments()...)
		address, key := d.MetricsAddress(p)
		why, needed := r.why(p, address, opts)
		switch other, taken := owners[address]; {
		case why == "":
			continue
		case address.Port == 0 && needed:
			return plan, fmt.Errorf("processes: %s rank %d has no %s: expected one, since that is where a %s worker's metrics are", p.Name(), p.Rank, key, d.FrontendType)
		case address.Port == 0:
			portless++
			continue
		case taken:
			return plan, fmt.Errorf("processes: %s rank %d and %s rank %d both have %s: expected a %s for each", other.Name(), other.Rank, p.Name(), p.Rank, address, key)
		}
		owners[address] = p
		plan.Targets = append(plan.Targets, schema.Target{
			URL: "http://" + address.String() + r.path, Role: p.Role, Worker: p.Name(), Rank: p.Rank, Host: p.Host,
			Direct: direct && p.Rank == 0, Engine: cmp.Or(r.engine, d.Engine), Why: why + ", on its " + key,
			Follower: !needed,
		})
		if direct && p.Rank == 0 {
			plan.PublicURL = "http://" + address.String()
		}
	}
	if portless > 0 {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("--all-ranks: %d followers have no port to scrape under a %s frontend", portless, d.FrontendType))
	}
	return plan, nil
}

// why says why p is scraped, or "" if it is not; needed means that rows would be missing without it.
func (r rule) why(p Process, address Address, opts Options) (why string, needed bool) {
	switch {
	case p.Rank == 0:
		return "leads its worker", true
	case r.dataParallel && p.DataParallel:
		return "runs its own data-parallel engines", true
	case r.everyPort && address.Port != 0:
		return "takes requests from the router", true
	case opts.AllRanks:
		return "a follower, added by --all-ranks", false
	}
	return "", false
}

func (d *Deployment) frontendTargets(r rule, opts Options) (targets []schema.Target) {
	seen := map[Address]bool{}
	for _, address := range d.Frontends {
		why := "a " + d.FrontendType + " frontend"
		switch {
		case r.router:
			address.Port, why = opts.RouterPort, why+", on --router-metrics-port"
		case d.Facts.Unverified:
			why = "the public endpoint: a frontend, or nginx before several"
		case !slices.Contains(d.Frontends, d.Public):
			why += ", behind nginx"
		}
		if !seen[address] {
			seen[address] = true
			targets = append(targets, schema.Target{
				URL: "http://" + address.String() + r.path, Role: schema.RoleFrontend, Worker: WorkerName(schema.RoleFrontend, len(targets)),
				Host: address.Host, Engine: r.engine, Why: why, MetricsOnly: r.router,
			})
		}
	}
	return targets
}
