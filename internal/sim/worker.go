package sim

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"srtscope/schema"
)

// worker is a vLLM engine under Dynamo.
type worker struct {
	deployment *Deployment
	name       string
	gpus       []*gpu

	slots       chan struct{} // one for each request of the batch
	kvRequests  int           // how many fill the KV cache
	prefillTime time.Duration
	slowdown    int64 // multiplies the time of a decode step
	// link takes one KV transfer at a time. Only a decode worker has one.
	link         chan struct{}
	transferTime time.Duration

	running, waiting atomic.Int64
	metrics          atomic.Pointer[workerMetrics]
	restart          sync.Once
}

type workerMetrics struct {
	registry
	running, waiting, kv                            prometheus.Gauge
	prompt, cached, generated, finished, preemption prometheus.Counter
	firstToken, betweenTokens, endToEnd, queued     prometheus.Histogram
	prefillTime, decodeTime, transferTime           prometheus.Histogram
}

func newWorkerMetrics() *workerMetrics {
	r := newRegistry(prometheus.Labels{"engine": "0", "model_name": model})
	r.gauge("dynamo_component_uptime_seconds")
	return &workerMetrics{
		registry:      r,
		running:       r.gauge("vllm:num_requests_running"),
		waiting:       r.gauge("vllm:num_requests_waiting"),
		kv:            r.gauge("vllm:kv_cache_usage_perc"),
		prompt:        r.counter("vllm:prompt_tokens_total"),
		cached:        r.counter("vllm:prompt_tokens_cached_total"),
		generated:     r.counter("vllm:generation_tokens_total"),
		finished:      r.counter("vllm:request_success_total"),
		preemption:    r.counter("vllm:num_preemptions_total"),
		firstToken:    r.histogram("vllm:time_to_first_token_seconds", 0.001),
		betweenTokens: r.histogram("vllm:inter_token_latency_seconds", 0.001),
		endToEnd:      r.histogram("vllm:e2e_request_latency_seconds", 0.01),
		queued:        r.histogram("vllm:request_queue_time_seconds", 0.001),
		prefillTime:   r.histogram("vllm:request_prefill_time_seconds", 0.001),
		decodeTime:    r.histogram("vllm:request_decode_time_seconds", 0.001),
		transferTime:  r.histogram("vllm:nixl_xfer_time_seconds", 0.001),
	}
}

func newWorker(d *Deployment, role, name string) *worker {
	w := &worker{
		deployment:  d,
		name:        name,
		slots:       make(chan struct{}, 256),
		kvRequests:  128,
		prefillTime: 5 * time.Millisecond,
		slowdown:    1,
	}
	w.metrics.Store(newWorkerMetrics())
	if role == schema.RoleDecode {
		w.link = make(chan struct{}, 1)
	}

	switch {
	case d.fault == BatchLimit && role == schema.RoleDecode:
		w.slots = make(chan struct{}, 8)
	case d.strikes(SlowTransfer, name, "decode-1"):
		w.transferTime = 30 * time.Millisecond
	case d.strikes(PowerCap, name, "decode-0"):
		w.slowdown = 2
	case d.strikes(FullKV, name, "decode-0"):
		w.kvRequests = 6
	case d.strikes(PrefillQueue, name, "prefill-0"):
		w.slots = make(chan struct{}, 1)
		w.prefillTime = 40 * time.Millisecond
	case d.strikes(DecodeQueue, name, "decode-1"):
		w.slots = make(chan struct{}, 4)
	case d.strikes(LaggingWorker, name, "decode-1"):
		w.slowdown = 3
	}
	return w
}

// ServeHTTP serves the worker's /metrics.
func (w *worker) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	d := w.deployment
	age := time.Since(d.started)
	if d.strikes(Restart, w.name, "decode-0") && age >= faultStart {
		w.restart.Do(func() { w.metrics.Store(newWorkerMetrics()) })
	}

	switch {
	case request.URL.Path != "/metrics":
		http.NotFound(response, request)
	case d.strikes(Outage, w.name, "decode-1") && age >= faultStart && age < faultEnd:
		http.Error(response, "simulated outage", http.StatusServiceUnavailable)
	default:
		m := w.metrics.Load()
		running := float64(w.running.Load())
		m.running.Set(running)
		m.waiting.Set(float64(w.waiting.Load()))
		m.kv.Set(min(1, running/float64(w.kvRequests)))
		m.ServeHTTP(response, request)
	}
}

// serve runs one request: it waits for its turn, then calls emit after each step.
// It loads the metrics anew after every wait, since a restart replaces them.
func (w *worker) serve(promptTokens, cachedTokens, outputTokens int, step func() time.Duration, emit func()) {
	arrived := time.Now()
	w.joinBatch()
	admitted := time.Now()

	m := w.metrics.Load()
	m.prompt.Add(float64(promptTokens))
	m.cached.Add(float64(cachedTokens))

	last := arrived
	var firstTokenAt time.Time
	for i := range outputTokens {
		time.Sleep(step())
		if i == 0 {
			firstTokenAt = time.Now()
		}

		m = w.metrics.Load()
		m.generated.Inc()
		last = observeToken(i, last, m.firstToken, m.betweenTokens)
		emit()
	}
	w.leaveBatch()

	m = w.metrics.Load()
	m.finished.Inc()
	m.queued.Observe(admitted.Sub(arrived).Seconds())
	m.prefillTime.Observe(firstTokenAt.Sub(admitted).Seconds())
	m.decodeTime.Observe(time.Since(firstTokenAt).Seconds())
	m.endToEnd.Observe(time.Since(arrived).Seconds())
}

// joinBatch waits for the request's KV cache, and for a slot.
func (w *worker) joinBatch() {
	w.waiting.Add(1)
	w.receiveKV()
	w.slots <- struct{}{}
	w.waiting.Add(-1)

	if w.addRunning(1) > int64(w.kvRequests) {
		w.metrics.Load().preemption.Inc()
	}
}

func (w *worker) leaveBatch() {
	w.addRunning(-1)
	<-w.slots
}

// addRunning changes the batch, and with it the load of the GPUs. It returns the new size.
func (w *worker) addRunning(requests int) int64 {
	for _, g := range w.gpus {
		g.addRunning(requests)
	}
	return w.running.Add(int64(requests))
}

// receiveKV counts the wait for the link as part of the transfer, as transfers that share a real one all take longer.
func (w *worker) receiveKV() {
	if w.link == nil {
		return
	}

	start := time.Now()
	w.link <- struct{}{}
	time.Sleep(w.transferTime)
	<-w.link
	w.metrics.Load().transferTime.Observe(time.Since(start).Seconds())
}

// prefill generates one token, as a real prefill worker does. A quarter of the prompt is cached.
func (w *worker) prefill(promptTokens int) {
	step := func() time.Duration { return w.prefillTime }
	w.serve(promptTokens, promptTokens/4, 1, step, func() {})
}

func (w *worker) decode(promptTokens, outputTokens int, emit func()) {
	step := func() time.Duration {
		return time.Duration(w.slowdown) * decodeStep(w.running.Load(), len(w.gpus))
	}
	w.serve(promptTokens, 0, outputTokens, step, emit)
}
