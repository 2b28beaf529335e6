package client

import (
	"regexp"
	"slices"
)

// guidellmLevelOptions are in each item of benchmarks. The rows that come second are those of earlier versions.
var guidellmLevelOptions = []option{
	{"backend", "config.backend.kind"},
	{"backend", "worker.backend_type"},
	{"request_format", "config.backend.request_format"},
	{"stream", "config.backend.stream"},
	{"max_tokens", "config.backend.max_tokens"},
	{"max_tokens", "worker.backend_info.max_output_tokens"},
	{"profile", "config.profile.kind"},
	{"profile", "config.profile.type_"},
	{"profile", "args.profile.type_"},
	{"strategy", "config.strategy.type_"},
	{"strategy", "args.strategy.type_"},
	{"warmup_percent", "config.warmup.percent"},
	{"warmup", "config.warmup.value"},
	{"cooldown_percent", "config.cooldown.percent"},
	{"cooldown", "config.cooldown.value"},
	{"tokenizer", "request_loader.processor"},
	{"random_seed", "args.profile.random_seed"},
}

// guidellmFileOptions are beside benchmarks: in config, or in version 1 in args.
var guidellmFileOptions = append([]option{
	{"version", "metadata.guidellm_version"},
	{"backend", "args.backend"},
	{"request_format", "args.request_type"},
	{"tokenizer", "config.spec.tokenizer.model"},
	{"tokenizer", "args.processor"},
	{"random_seed", "config.spec.seed.value"},
	{"random_seed", "args.random_seed"},
	{"data", "config.spec.data.kind"},
	{"prefix_tokens", "config.spec.data.prefix_buckets.prefix_tokens"},
	{"prefix_count", "config.spec.data.prefix_buckets.prefix_count"},
}, underOwnNames("config.spec.data.", guidellmLengths...)...)

// guidellmLengths describe synthetic data.
var guidellmLengths = []string{
	"prompt_tokens", "prompt_tokens_stdev", "prompt_tokens_min", "prompt_tokens_max",
	"output_tokens", "output_tokens_stdev", "output_tokens_min", "output_tokens_max",
	"prefix_tokens", "turns",
}

func takeGuideLLMOptions(run *run, own, _ options) {
	own.take(run.object, guidellmLevelOptions)
	own.take(run.outer, guidellmFileOptions)

	// Earlier versions have --data as it was typed. That may be the prompts themselves, so only lengths are taken from it.
	data := slices.Concat([]any{run.child("request_loader")["data"]}, run.outer.child("args").items("data"))
	for _, item := range data {
		text, _ := item.(string)
		own.take(numbersIn(text), underOwnNames("", guidellmLengths...))
	}
}

var namedNumber = regexp.MustCompile(`(\w+)["']?\s*[=:]\s*(\d+)`)

// numbersIn reads a text such as prompt_tokens=256,output_tokens=128, or the same in JSON.
func numbersIn(text string) object {
	o := object{}
	for _, match := range namedNumber.FindAllStringSubmatch(text, -1) {
		o[match[1]] = numeral(match[2])
	}
	return o
}
