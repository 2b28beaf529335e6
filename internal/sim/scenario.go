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

// Scenarios lists them all. A healthy deployment serves 100 requests a second.
var Scenarios = []Scenario{
	{"healthy", "throughput_plateau", Healthy, concurrencies(4, 32, 64)},
	{"short-sweep", "still_scaling", Healthy, concurrencies(4, 8)},
	{"short-run", "few_requests", Healthy, []Load{{Concurrency: 32, Requests: 64, Duration: scenarioLoadTime}}},
	{"slow-client", "client_bound", Healthy, []Load{{Concurrency: 64, Pause: 25 * time.Millisecond, Duration: scenarioLoadTime}}},
	{"overload", "rate_not_sustained", BatchLimit, []Load{{Rate: 40, Duration: scenarioLoadTime}, {Rate: 150, Duration: scenarioLoadTime}}},
	{string(BatchLimit), "batch_limit", BatchLimit, concurrencies(8, 32, 64)},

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
	return Scenario{string(fault), shows, fault, concurrencies(32)}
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
