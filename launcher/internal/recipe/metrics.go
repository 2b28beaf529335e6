package recipe

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/yamldoc"
)

// metricsOff warns of each setting that leaves a worker's engine metrics off.
func (r *Recipe) metricsOff() (warnings []string) {
	off := func(who string, setting yamldoc.Value, to bool) {
		warnings = append(warnings, fmt.Sprintf("the recipe leaves engine metrics off for %s workers: set %s: %t", who, setting.Key(), to))
	}
	if r.engine == engine.TRTLLM && r.frontendType == deploy.Dynamo {
		if publish := r.engineKeys.Get("publish_metrics").Or(r.engineKeys.Get("publish_events_and_metrics")); !publish.Bool(true) {
			off("all", publish, true)
		}
	}
	for _, role := range r.roles {
		var needed []string
		switch {
		case r.engine == engine.SGLang && !role.hasFlag("--enable-metrics"):
			needed = []string{"enable-metrics"}
		case r.frontendType == deploy.TRTLLMServe:
			needed = []string{"return_perf_metrics", "enable_iter_perf_stats"}
		case r.engine == engine.VLLM && role.args.Get("disable-log-stats").Bool(false):
			off(role.name, role.args.Get("disable-log-stats"), false)
		}
		for _, key := range needed {
			if setting := role.args.Get(key); !setting.Bool(false) {
				off(role.name, setting, true)
			}
		}
	}
	return warnings
}

func (r role) hasFlag(flag string) bool {
	return slices.ContainsFunc(r.extraArgs.List(), func(arg yamldoc.Value) bool { return arg.IsText() && arg.Text("") == flag })
}
