package sim

import (
	"slices"
	"time"
)

// Scenario is a deployment and the loads that show one finding on it.
type Scenario struct {
	Name  string
	Shows string // the finding's code
	Fault Fault
	Loads []Load
}

const scenarioLoadTime = 10 * time.Second

// Scenarios lists them all. A healthy deployment serves nearly 100 requests a second.
var Scenarios = []Scenario{
	{Name: "healthy", Shows: "throughput_plateau", Fault: Healthy, Loads: concurrencies(4, 32, 64)},
	{Name: "short-sweep", Shows: "still_scaling", Fault: Healthy, Loads: concurrencies(4, 8)},
	{
		Name: "short-run", Shows: "few_requests", Fault: Healthy,
		Loads: []Load{{Concurrency: 32, Requests: 64, Duration: scenarioLoadTime}},
	},
	{
		Name: "slow-client", Shows: "client_bound", Fault: Healthy,
		Loads: []Load{{Concurrency: 64, Pause: 25 * time.Millisecond, Duration: scenarioLoadTime}},
	},
	{
		Name: "overload", Shows: "rate_not_sustained", Fault: BatchLimit,
		Loads: []Load{{Rate: 40, Duration: scenarioLoadTime}, {Rate: 150, Duration: scenarioLoadTime}},
	},
	{Name: string(BatchLimit), Shows: "batch_limit", Fault: BatchLimit, Loads: concurrencies(8, 32, 64)},

	underFault(FullKV, "kv_cache_full"),
	underFault(PrefillQueue, "prefill_queue"),
	underFault(DecodeQueue, "batch_limit"),
	underFault(SlowTransfer, "decode_queue"),
	underFault(IdleWorker, "idle_worker"),
	underFault(LaggingWorker, "lagging_worker"),
	underFault(StalledFrontend, "frontend_stalled"),
	underFault(PowerCap, "gpu_throttled"),
	underFault(ThrottledGPU, "gpu_throttled"),
	underFault(Restart, "restart"),
	underFault(Outage, "coverage_gap"),
	underFault(StrayTraffic, "client_server_mismatch"),
}

func underFault(fault Fault, shows string) Scenario {
	return Scenario{Name: string(fault), Shows: shows, Fault: fault, Loads: concurrencies(32)}
}

func concurrencies(list ...int) (loads []Load) {
	for _, concurrency := range list {
		loads = append(loads, Load{Concurrency: concurrency, Duration: scenarioLoadTime})
	}
	return loads
}

// FindScenario looks one up by its name.
func FindScenario(name string) (Scenario, bool) {
	index := slices.IndexFunc(Scenarios, func(s Scenario) bool { return s.Name == name })
	if index < 0 {
		return Scenario{}, false
	}
	return Scenarios[index], true
}
