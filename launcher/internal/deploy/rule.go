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
	SMG          = "smg"
	TRTLLMServe  = "trtllm_serve"
)

// The paths of metrics. At the usual one trtllm-serve gives statistics, which a reader takes away from it.
const (
	UsualPath  = "/metrics"
	TRTLLMPath = "/prometheus/metrics"
)

// rule says which endpoints one type of frontend has.
type rule struct {
	path   string
	engine string // the one it implies

	router   bool // its metrics are on a port of their own
	balanced bool // several may stand behind nginx
	// A lone aggregate worker serves the public port itself: always, or when it is alone.
	alwaysDirect, directIfAlone bool

	pathByEngine bool // workers are the engines' own servers, of any engine
	sysPort      bool // workers serve metrics on sys_port, not on http_port
	// Beside leaders, scrape processes that run their own engines, or all that have a port.
	dataParallel, everyPort bool
}

var rules = map[string]rule{
	Dynamo:       {path: UsualPath, balanced: true, sysPort: true, dataParallel: true},
	VLLM:         {path: UsualPath, engine: engine.VLLM, alwaysDirect: true},
	SGLang:       {path: UsualPath, engine: engine.SGLang, alwaysDirect: true},
	SGLangRouter: {path: UsualPath, engine: engine.SGLang, balanced: true, router: true},
	VLLMRouter:   {path: UsualPath, engine: engine.VLLM, balanced: true, router: true, everyPort: true},
	SMG:          {path: UsualPath, balanced: true, router: true, pathByEngine: true},
	TRTLLMServe:  {path: TRTLLMPath, engine: engine.TRTLLM, directIfAlone: true},
}

// FrontendTypes lists the known types.
func FrontendTypes() []string { return slices.Sorted(maps.Keys(rules)) }

func (d *Deployment) rule() rule {
	if d.FrontendType == "" { // a list of addresses that does not name it
		return rule{path: UsualPath, dataParallel: true, router: d.RouterPort != 0}
	}
	return rules[d.FrontendType]
}

// Balanced reports whether several frontends of d's type may stand behind nginx.
func (d *Deployment) Balanced() bool { return d.rule().balanced }

// IsRouter reports whether frontends of a type serve their metrics on a port of their own.
func IsRouter(frontendType string) bool { return rules[frontendType].router }

// MayScrapeBeyondLeaders reports whether it matters which processes are data-parallel.
func (d *Deployment) MayScrapeBeyondLeaders() bool { return d.rule().dataParallel }

// Needs reports whether rows would be missing without p.
func (d *Deployment) Needs(p Process) bool {
	address, _ := d.MetricsAddress(p)
	_, needed := d.rule().why(p, address, Options{})
	return needed
}

// Direct reports whether clients reach the one worker without a frontend.
func (d *Deployment) Direct() bool {
	if d.FrontendType == "" {
		isPublic := func(p Process) bool { return p.Known != nil && *p.Known == d.Public }
		return d.loneAggregate() && slices.ContainsFunc(d.Processes, isPublic)
	}
	r := d.rule()
	return r.alwaysDirect || (r.directIfAlone && d.loneAggregate())
}

// CheckDirect refuses several workers under a type that has no frontend.
func (d *Deployment) CheckDirect() error {
	if d.Direct() && !d.loneAggregate() {
		return fmt.Errorf("%s serves one aggregate worker itself: "+
			"expected exactly one worker, of role agg, or the type %[1]s-router", d.FrontendType)
	}
	return nil
}

// loneAggregate is asked once for each worker, so it stops at the second.
func (d *Deployment) loneAggregate() bool {
	found := false
	for _, p := range d.Processes {
		if p.Rank != 0 {
			continue
		}
		if found || p.Role != schema.RoleAgg {
			return false
		}
		found = true
	}
	return found
}

// MetricsAddress returns where p serves metrics, and the key that gave the port. The port is 0 if it has none.
func (d *Deployment) MetricsAddress(p Process) (address Address, key string) {
	switch {
	case p.Known != nil:
		return *p.Known, "address from srt-slurm"
	case p.Rank == 0 && d.Direct():
		return Address{p.Host, cmp.Or(d.Public.Port, p.HTTPPort, PublicPort)}, "public port"
	case d.rule().sysPort:
		return Address{p.Host, p.SysPort}, "sys_port"
	}
	return Address{p.Host, p.HTTPPort}, "http_port"
}

// workerPath returns the path of p's metrics. It is "" where the scraper must find it, which it does without harm.
func (d *Deployment) workerPath(p Process) string {
	r := d.rule()
	switch {
	case p.Engine == engine.TRTLLM && (r.pathByEngine || d.FrontendType == ""):
		return TRTLLMPath
	case p.Engine == "" && r.pathByEngine:
		return ""
	}
	return r.path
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
