package schema

import (
	"cmp"
	"strconv"
)

// Bounds identifies a window and says when it was. An expected window that was
// never written has only its concurrency.
type Bounds struct {
	// The window's id, which is unique within a run.
	WindowID *string `json:"window_id" parquet:"window_id"`
	// The most requests that the client kept in flight, or null if it set no such limit.
	Concurrency *int64 `json:"concurrency" parquet:"concurrency"`
	// How the client's run ended: `completed`, `failed` or `interrupted`; or `running`.
	Status *string `json:"status" parquet:"status"`

	// The start of the client's timed run.
	StartNS *int64 `json:"start_ns" parquet:"start_ns"`
	// Its end.
	EndNS *int64 `json:"end_ns" parquet:"end_ns"`
	// The time between the two.
	DurationS *float64 `json:"duration_s" parquet:"duration_s"`
	// Where those two times come from. They are exact with `result`. They were inferred with `server_activity` or `power_log`; or,
	// if that failed, with `command_lifetime` or `result_file_time`.
	BoundsSource *string `json:"bounds_source" parquet:"bounds_source"`
	// How far inferred times may be from the true ones.
	BoundsUncertaintyS *float64 `json:"bounds_uncertainty_s" parquet:"bounds_uncertainty_s"`
}

// Label names the window for people: by its concurrency, if it has one.
func (b Bounds) Label() string {
	if b.Concurrency != nil {
		return "c=" + strconv.FormatInt(*b.Concurrency, 10)
	}
	return *cmp.Or(b.WindowID, new("?"))
}

// WindowRow is one window: a row of windows.parquet, and an entry of summary.json.
type WindowRow struct {
	RunID string `json:"run_id" parquet:"run_id"`
	Bounds

	// The deployment was srtscope's simulated one, or the energy is that of a simulated power log.
	Simulated bool `json:"simulated" parquet:"simulated"`

	// The scrapes show soundly what the servers did in the window.
	MetricsValid bool `json:"metrics_valid" parquet:"metrics_valid"`
	// The window's power readings pass the rules for publication. Outside the power package, that means that its energy is `measured`.
	PowerValid bool `json:"power_valid" parquet:"power_valid"`
	// The codes that say why `valid`, `metrics_valid` or `power_valid` is false.
	Reasons []string `json:"reasons" parquet:"reasons,list"`
	// Those that are about `metrics_valid`.
	MetricsReasons []string `json:"metrics_reasons" parquet:"metrics_reasons,list"`
	// Those that are about `power_valid`.
	PowerReasons []string `json:"power_reasons" parquet:"power_reasons,list"`
	// The codes of the window's warnings.
	Warnings []string `json:"warnings" parquet:"warnings,list"`

	GPUs                    *int64   `json:"gpus" parquet:"gpus"`
	OutputTokensPerS        *float64 `json:"output_tokens_per_s" parquet:"output_tokens_per_s"`
	OutputTokensPerSPerGPU  *float64 `json:"output_tokens_per_s_per_gpu" parquet:"output_tokens_per_s_per_gpu"`
	OutputTokensPerSPerUser *float64 `json:"output_tokens_per_s_per_user" parquet:"output_tokens_per_s_per_user"`
	OutputTokensPerJoule    *float64 `json:"output_tokens_per_joule" parquet:"output_tokens_per_joule"`

	ClientFigures
	ServerFigures
	Latencies
	Energy
	Estimate
	GPUHealth

	// What the terminal, the report and messages call the window, such as `c=8 cache=warm #2`.
	Name string `json:"window_name" parquet:"window_name"`
	// The window completed, at most 1% of its requests failed, and no server restarted and no clock stepped in it.
	Valid bool `json:"valid" parquet:"valid"`
	// The requests a second that the client aimed for, or null if it set no rate.
	RequestRate *float64 `json:"request_rate" parquet:"request_rate"`
	// What the user said of its load with `--label`.
	Labels map[string]string `json:"labels" parquet:"labels"`

	// Its point. The windows of one load, labels and shape share it, and are repeats of each other.
	PointID *string `json:"point_id" parquet:"point_id"`
	// Its place among those repeats, from 1, in order of time.
	Repeat *int64 `json:"repeat" parquet:"repeat"`
	// The attempt in which it ran, from 1. A job that was requeued has several.
	Attempt *int64 `json:"attempt" parquet:"attempt"`

	// The load generator, such as `vllm`, or null if it was not recognized.
	Client *string `json:"client" parquet:"client"`
	// The model that the client's result names.
	Model                *string  `json:"model" parquet:"model"`
	ClientFailedRequests *float64 `json:"client_failed_requests" parquet:"client_failed_requests"`
	// The grade of its energy: `measured`, `estimated` or `invalid`. It is null if power was not measured.
	EnergyGrade *string `json:"energy_grade" parquet:"energy_grade"`

	// What held it back, such as `batch` or `kv_cache`, or null if the evidence shows nothing.
	LeadingLimit *string `json:"leading_limit" parquet:"leading_limit"`
}

// Why a window's metrics are not valid, beside ClockStepped.
const (
	MetricsMissing      = "metrics_missing"
	MetricsNoBounds     = "window_without_bounds"
	MetricsNotBracketed = "target_not_bracketed"
	MetricsGap          = "scrape_gap"
	MetricsRestart      = "target_restarted"
	MetricsInterleaved  = "frontend_interleaved"
)

// ClientFigures come from the client's result.
type ClientFigures struct {
	ClientDurationS        *float64 `json:"client_duration_s" parquet:"client_duration_s"`
	ClientRequests         *float64 `json:"client_requests" parquet:"client_requests"`
	ClientInputTokens      *float64 `json:"client_input_tokens" parquet:"client_input_tokens"`
	ClientOutputTokens     *float64 `json:"client_output_tokens" parquet:"client_output_tokens"`
	ClientRequestsPerS     *float64 `json:"client_requests_per_s" parquet:"client_requests_per_s"`
	ClientOutputTokensPerS *float64 `json:"client_output_tokens_per_s" parquet:"client_output_tokens_per_s"`
	ClientTotalTokensPerS  *float64 `json:"client_total_tokens_per_s" parquet:"client_total_tokens_per_s"`

	ClientTTFTMeanS *float64 `json:"client_ttft_mean_s" parquet:"client_ttft_mean_s"`
	ClientTTFTP50S  *float64 `json:"client_ttft_p50_s" parquet:"client_ttft_p50_s"`
	ClientTTFTP99S  *float64 `json:"client_ttft_p99_s" parquet:"client_ttft_p99_s"`
	ClientTPOTMeanS *float64 `json:"client_tpot_mean_s" parquet:"client_tpot_mean_s"`
	ClientTPOTP50S  *float64 `json:"client_tpot_p50_s" parquet:"client_tpot_p50_s"`
	ClientTPOTP99S  *float64 `json:"client_tpot_p99_s" parquet:"client_tpot_p99_s"`
	ClientITLMeanS  *float64 `json:"client_itl_mean_s" parquet:"client_itl_mean_s"`
	ClientITLP50S   *float64 `json:"client_itl_p50_s" parquet:"client_itl_p50_s"`
	ClientITLP99S   *float64 `json:"client_itl_p99_s" parquet:"client_itl_p99_s"`
	ClientE2EMeanS  *float64 `json:"client_e2e_mean_s" parquet:"client_e2e_mean_s"`
	ClientE2EP50S   *float64 `json:"client_e2e_p50_s" parquet:"client_e2e_p50_s"`
	ClientE2EP99S   *float64 `json:"client_e2e_p99_s" parquet:"client_e2e_p99_s"`
}

// ServerFigures add up the servers' signals over a window.
type ServerFigures struct {
	// The role at which the deployment's requests and tokens are counted.
	ServerLevel *string `json:"server_level" parquet:"server_level"`

	ServerRequests         *float64 `json:"server_requests" parquet:"server_requests"`
	ServerPromptTokens     *float64 `json:"server_prompt_tokens" parquet:"server_prompt_tokens"`
	ServerOutputTokens     *float64 `json:"server_output_tokens" parquet:"server_output_tokens"`
	ServerRequestsPerS     *float64 `json:"server_requests_per_s" parquet:"server_requests_per_s"`
	ServerPromptTokensPerS *float64 `json:"server_prompt_tokens_per_s" parquet:"server_prompt_tokens_per_s"`
	ServerOutputTokensPerS *float64 `json:"server_output_tokens_per_s" parquet:"server_output_tokens_per_s"`

	// The servers' count minus the client's, and how much of that the scrapes at the two bounds can explain.
	RequestsDiff          *float64 `json:"requests_diff" parquet:"requests_diff"`
	RequestsTolerance     *float64 `json:"requests_tolerance" parquet:"requests_tolerance"`
	PromptTokensDiff      *float64 `json:"prompt_tokens_diff" parquet:"prompt_tokens_diff"`
	PromptTokensTolerance *float64 `json:"prompt_tokens_tolerance" parquet:"prompt_tokens_tolerance"`
	OutputTokensDiff      *float64 `json:"output_tokens_diff" parquet:"output_tokens_diff"`
	OutputTokensTolerance *float64 `json:"output_tokens_tolerance" parquet:"output_tokens_tolerance"`

	// Levels are means over time. Those without a role are of the workers that generate tokens.
	Running         *float64 `json:"running" parquet:"running"`
	Waiting         *float64 `json:"waiting" parquet:"waiting"`
	KVUsage         *float64 `json:"kv_usage" parquet:"kv_usage"`
	KVUsageMax      *float64 `json:"kv_usage_max" parquet:"kv_usage_max"`
	PrefillRunning  *float64 `json:"prefill_running" parquet:"prefill_running"`
	PrefillWaiting  *float64 `json:"prefill_waiting" parquet:"prefill_waiting"`
	PrefillKVUsage  *float64 `json:"prefill_kv_usage" parquet:"prefill_kv_usage"`
	FrontendRunning *float64 `json:"frontend_running" parquet:"frontend_running"`
	FrontendWaiting *float64 `json:"frontend_waiting" parquet:"frontend_waiting"`
	CacheHitRate    *float64 `json:"cache_hit_rate" parquet:"cache_hit_rate"`
	Preemptions     *float64 `json:"preemptions" parquet:"preemptions"`

	FrontendFigures
}

// FrontendFigures are those that only a Dynamo frontend has.
type FrontendFigures struct {
	RouterQueue            *float64 `json:"router_queue" parquet:"router_queue"`
	EventLoopStalls        *float64 `json:"event_loop_stalls" parquet:"event_loop_stalls"`
	EventLoopDelayP99S     *float64 `json:"event_loop_delay_p99_s" parquet:"event_loop_delay_p99_s"`
	EventLoopDelayP99LowS  *float64 `json:"event_loop_delay_p99_low_s" parquet:"event_loop_delay_p99_low_s"`
	EventLoopDelayP99HighS *float64 `json:"event_loop_delay_p99_high_s" parquet:"event_loop_delay_p99_high_s"`
}

// GPUHealth comes from the exporters' bodies.
type GPUHealth struct {
	GPUUtilPct        *float64 `json:"gpu_util_pct" parquet:"gpu_util_pct"`
	GPUUtilImpossible *int64   `json:"gpu_util_impossible" parquet:"gpu_util_impossible"`
	GPUThrottledShare *float64 `json:"gpu_throttled_share" parquet:"gpu_throttled_share"`
}
