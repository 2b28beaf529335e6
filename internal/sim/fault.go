package sim

import "time"

// Fault is something wrong with the deployment.
type Fault string

// The faults, and where each strikes.
const (
	Healthy         Fault = ""
	FullKV          Fault = "full-kv"          // decode-0
	PrefillQueue    Fault = "prefill-queue"    // prefill-0
	DecodeQueue     Fault = "decode-queue"     // decode-1
	BatchLimit      Fault = "batch-limit"      // every decode worker runs at most 8 requests
	SlowTransfer    Fault = "slow-transfer"    // the link to decode-1
	IdleWorker      Fault = "idle-worker"      // decode-1
	LaggingWorker   Fault = "lagging-worker"   // decode-1
	StalledFrontend Fault = "stalled-frontend" // frontend-0
	ThrottledGPU    Fault = "throttled-gpu"    // the first GPU of decode-0
	PowerCap        Fault = "power-cap"        // the GPUs of decode-0, which is slower for it
	Restart         Fault = "restart"          // decode-0, at faultStart
	Outage          Fault = "outage"           // decode-1 serves no metrics from faultStart to faultEnd
	StrayTraffic    Fault = "stray-traffic"    // another client adds half as many requests
)

// Faults lists every fault.
var Faults = []Fault{
	FullKV, PrefillQueue, DecodeQueue, BatchLimit, SlowTransfer, IdleWorker, LaggingWorker, StalledFrontend,
	ThrottledGPU, PowerCap, Restart, Outage, StrayTraffic,
}

const (
	faultStart = 3500 * time.Millisecond
	faultEnd   = 8500 * time.Millisecond
)

// strikes reports whether the deployment has a fault whose victim is this worker.
func (d *Deployment) strikes(fault Fault, worker, victim string) bool {
	return d.fault == fault && worker == victim
}

// conditionOf returns the condition of a worker's nth GPU.
func (d *Deployment) conditionOf(worker string, n int) condition {
	switch {
	case d.strikes(PowerCap, worker, "decode-0"):
		return capped
	case d.strikes(ThrottledGPU, worker, "decode-0") && n == 0:
		return badlyCooled
	}
	return sound
}
