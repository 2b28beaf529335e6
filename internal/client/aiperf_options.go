package client

// aiperfOptions are in input_config, and are named after the flags. Its cli_command and headers may hold keys.
var aiperfOptions = []option{
	{"endpoint_type", "endpoint.type"},
	{"streaming", "endpoint.streaming"},
	{"use_server_token_count", "endpoint.use_server_token_count"},
	{"tokenizer", "tokenizer.name"},
	{"scenario", "scenario"},

	// The layouts without phases.
	{"public_dataset", "input.public_dataset"},
	{"custom_dataset_type", "input.custom_dataset_type"},
	{"input_file", "input.file"},
	{"fixed_schedule", "input.fixed_schedule"},
	{"dataset_sampling_strategy", "input.dataset_sampling_strategy"},
	{"num_dataset_entries", "input.conversation.num_dataset_entries"},
	{"conversation_turn_mean", "input.conversation.turn.mean"},
	{"random_seed", "input.random_seed"},
	{"input_tokens_mean", "input.prompt.input_tokens.mean"},
	{"input_tokens_stddev", "input.prompt.input_tokens.stddev"},
	{"output_tokens_mean", "input.prompt.output_tokens.mean"},
	{"output_tokens_stddev", "input.prompt.output_tokens.stddev"},
	{"prefix_prompt_length", "input.prompt.prefix_prompt.length"},
	{"prefix_prompt_pool_size", "input.prompt.prefix_prompt.pool_size"},
	{"arrival_pattern", "loadgen.arrival_pattern"},
	{"arrival_pattern", "loadgen.request_rate_mode"},
	{"arrival_smoothness", "loadgen.arrival_smoothness"},
	{"request_cancellation_rate", "loadgen.request_cancellation_rate"},

	// The layout with phases.
	{"dataset_type", "datasets.type"},
	{"num_dataset_entries", "datasets.entries"},
	{"random_seed", "random_seed"},
	{"input_tokens_mean", "datasets.prompts.isl.mean"},
	{"input_tokens_mean", "datasets.prompts.isl.value"},
	{"input_tokens_stddev", "datasets.prompts.isl.stddev"},
	{"output_tokens_mean", "datasets.prompts.osl.mean"},
	{"output_tokens_mean", "datasets.prompts.osl.value"},
	{"output_tokens_stddev", "datasets.prompts.osl.stddev"},
}

var aiperfPhaseOptions = []option{
	{"arrival_pattern", "type"},
	{"arrival_smoothness", "smoothness"},
}

// aiperfExtraOptions are those of --extra-inputs, which may put anything into a request.
var aiperfExtraOptions = underOwnNames("", "ignore_eos", "min_tokens", "max_tokens", "temperature", "top_p", "top_k")

func takeAIPerfOptions(run *run, own, _ options) {
	config := run.child("input_config")
	own.take(run.object, []option{{"version", "aiperf_version"}})
	own.take(config, aiperfOptions)
	own.take(aiperfMeasuredPhase(config), aiperfPhaseOptions)
	own.take(objectOfPairs(config.child("input").items("extra")), aiperfExtraOptions)
	own.take(config.child("endpoint", "extra"), aiperfExtraOptions)
}

// objectOfPairs reads items such as ["ignore_eos", true].
func objectOfPairs(items []any) object {
	o := object{}
	for _, item := range items {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			continue
		}
		if key, isText := pair[0].(string); isText {
			o[key] = pair[1]
		}
	}
	return o
}
