package schema

// PowerReport is the verdict on a power package, and the energy of its windows.
type PowerReport struct {
	PublicationValid bool          `json:"publication_valid"` // the contract's verdict on the whole package
	Reasons          []string      `json:"reasons"`
	Warnings         []string      `json:"warnings"`
	Details          []Detail      `json:"details"`
	Simulated        bool          `json:"simulated"`
	Windows          []PowerWindow `json:"windows"`

	DroppedRows *int     `json:"dropped_rows,omitempty"` // of a power log
	Notes       []string `json:"notes,omitempty"`        // how a power log was read
}

// PowerWindow is the verdict on one window.
type PowerWindow struct {
	Bounds
	PowerValid bool     `json:"power_valid"`
	Reasons    []string `json:"reasons"`
	Warnings   []string `json:"warnings"`
	Details    []Detail `json:"details"`
	Energy
	Estimate
}

// Energy holds a window's figures under InferenceX's names. They are null unless its power is valid.
type Energy struct {
	TotalGPUEnergyJ   *float64 `json:"total_gpu_energy_j" parquet:"total_gpu_energy_j"`
	AvgTotalGPUPowerW *float64 `json:"avg_total_gpu_power_w" parquet:"avg_total_gpu_power_w"`
	P75TotalGPUPowerW *float64 `json:"p75_total_gpu_power_w" parquet:"p75_total_gpu_power_w"`
	P90TotalGPUPowerW *float64 `json:"p90_total_gpu_power_w" parquet:"p90_total_gpu_power_w"`
	AvgPowerW         *float64 `json:"avg_power_w" parquet:"avg_power_w"` // per GPU

	JoulesPerSuccessfulQuery *float64 `json:"joules_per_successful_query" parquet:"joules_per_successful_query"`
	JoulesPerInputToken      *float64 `json:"joules_per_input_token" parquet:"joules_per_input_token"`
	JoulesPerOutputToken     *float64 `json:"joules_per_output_token" parquet:"joules_per_output_token"`
	JoulesPerTotalToken      *float64 `json:"joules_per_total_token" parquet:"joules_per_total_token"`

	PrefillGPUEnergyJ          *float64 `json:"prefill_gpu_energy_j" parquet:"prefill_gpu_energy_j"`
	PrefillAvgPowerW           *float64 `json:"prefill_avg_power_w" parquet:"prefill_avg_power_w"`
	PrefillJoulesPerInputToken *float64 `json:"prefill_joules_per_input_token" parquet:"prefill_joules_per_input_token"`
	DecodeGPUEnergyJ           *float64 `json:"decode_gpu_energy_j" parquet:"decode_gpu_energy_j"`
	DecodeAvgPowerW            *float64 `json:"decode_avg_power_w" parquet:"decode_avg_power_w"`
	DecodeJoulesPerOutputToken *float64 `json:"decode_joules_per_output_token" parquet:"decode_joules_per_output_token"`
	AggGPUEnergyJ              *float64 `json:"agg_gpu_energy_j" parquet:"agg_gpu_energy_j"`
	AggAvgPowerW               *float64 `json:"agg_avg_power_w" parquet:"agg_avg_power_w"`
	AggJoulesPerInputToken     *float64 `json:"agg_joules_per_input_token" parquet:"agg_joules_per_input_token"`
	AggJoulesPerOutputToken    *float64 `json:"agg_joules_per_output_token" parquet:"agg_joules_per_output_token"`
}

// Estimate is energy that can be computed but not published.
type Estimate struct {
	// Why the energy is an estimate, such as `inferred_bounds`. Several causes are joined by commas.
	EstimatedBasis *string `json:"estimated_basis" parquet:"estimated_basis"`
	// How far `estimated_total_gpu_energy_j` may be off, through the doubt in the window's bounds alone.
	EstimatedUncertaintyJ *float64 `json:"estimated_uncertainty_j" parquet:"estimated_uncertainty_j"`

	EstimatedTotalGPUEnergyJ   *float64 `json:"estimated_total_gpu_energy_j" parquet:"estimated_total_gpu_energy_j"`
	EstimatedAvgTotalGPUPowerW *float64 `json:"estimated_avg_total_gpu_power_w" parquet:"estimated_avg_total_gpu_power_w"`
	EstimatedAvgPowerW         *float64 `json:"estimated_avg_power_w" parquet:"estimated_avg_power_w"`

	EstimatedJoulesPerSuccessfulQuery *float64 `json:"estimated_joules_per_successful_query" parquet:"estimated_joules_per_successful_query"`
	EstimatedJoulesPerInputToken      *float64 `json:"estimated_joules_per_input_token" parquet:"estimated_joules_per_input_token"`
	EstimatedJoulesPerOutputToken     *float64 `json:"estimated_joules_per_output_token" parquet:"estimated_joules_per_output_token"`
	EstimatedJoulesPerTotalToken      *float64 `json:"estimated_joules_per_total_token" parquet:"estimated_joules_per_total_token"`

	EstimatedPrefillGPUEnergyJ *float64 `json:"estimated_prefill_gpu_energy_j" parquet:"estimated_prefill_gpu_energy_j"`
	EstimatedDecodeGPUEnergyJ  *float64 `json:"estimated_decode_gpu_energy_j" parquet:"estimated_decode_gpu_energy_j"`
	EstimatedAggGPUEnergyJ     *float64 `json:"estimated_agg_gpu_energy_j" parquet:"estimated_agg_gpu_energy_j"`
}

// Why energy is an estimate.
const (
	BasisInferredBounds = "inferred_bounds"
	BasisResultFlag     = "window_from_result"
	BasisUnfinished     = "unfinished_package"
	BasisSharedGPU      = "shared_gpu"
)

// PowerRow is one reading of one GPU.
type PowerRow struct {
	RunID string `parquet:"run_id,dict"`
	// The time of the reading: the midpoint of the request to the exporter, or the time in a power log's row.
	TimestampNS int64 `parquet:"timestamp_ns"`

	// The GPU's node.
	Hostname string `parquet:"hostname,dict"`
	// Its index on that node. If a power log has no indexes, this is the GPU's place in the log.
	GPUIndex int64 `parquet:"gpu_index"`
	// Its UUID, which is empty if a power log has none.
	GPUUUID string `parquet:"gpu_uuid,dict"`
	// The role of the worker that uses it. It is null if none does, or workers of several roles do.
	Role *string `parquet:"role,dict"`
	// The worker that uses it. It is null unless exactly one does.
	Worker *string `parquet:"worker,dict"`
	InWindow

	// The power of its board.
	PowerW float64 `parquet:"power_w"`
}
