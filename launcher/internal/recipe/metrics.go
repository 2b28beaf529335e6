package recipe

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/yamldoc"
)

// metricsOff warns of each setting that leaves a worker's engine metrics off.
func (j *job) metricsOff() (warnings []string) {
	want := func(who string, setting yamldoc.Value, ifAbsent, wanted bool) {
		if setting.Bool(ifAbsent) != wanted {
			warning := fmt.Sprintf("the recipe leaves engine metrics off for %s workers: set %s: %t", who, setting.Key(), wanted)
			warnings = append(warnings, warning)
		}
	}

	if shared := j.roles[0].engine; shared.name == engine.TRTLLM && j.frontendType == deploy.Dynamo {
		want("all", shared.keys.Get("publish_metrics").Or(shared.keys.Get("publish_events_and_metrics")), true, true)
	}

	behindSMG := j.frontendType == deploy.SMG
	for _, r := range j.roles {
		switch {
		case j.speaksOnlyGRPC(r):
			warnings = append(warnings, fmt.Sprintf(
				"%s workers are not scraped, since vLLM serves no metrics with %s: only the router's metrics and the GPUs are recorded",
				r.name, r.args.Get("grpc").Key()))
		case r.engine.name == engine.SGLang && !r.hasFlag("--enable-metrics"):
			want(r.name, r.args.Get("enable-metrics"), false, true)
		case j.frontendType == deploy.TRTLLMServe || (behindSMG && r.engine.name == engine.TRTLLM):
			want(r.name, r.args.Get("return_perf_metrics"), behindSMG, true) // versions of srt-slurm that have smg turn it on
			want(r.name, r.args.Get("enable_iter_perf_stats"), false, true)
		case r.engine.name == engine.VLLM:
			want(r.name, r.args.Get("disable-log-stats"), false, false)
		}
	}
	return warnings
}

func (j *job) speaksOnlyGRPC(r role) bool {
	return j.frontendType == deploy.SMG && r.engine.name == engine.VLLM && r.args.Get("grpc").Bool(false)
}

func (r role) hasFlag(flag string) bool {
	return slices.ContainsFunc(r.extraArgs.List(), func(arg yamldoc.Value) bool { return arg.IsText() && arg.Text("") == flag })
}
