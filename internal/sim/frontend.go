package sim

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"srtscope/schema"
)

// completion is both the request to /v1/completions and its answer.
type completion struct {
	PromptTokens int       `json:"prompt_tokens"`
	OutputTokens int       `json:"output_tokens"`
	GapsS        []float64 `json:"gaps_s"` // between its tokens
}

// maxPromptTokens is the model's context. A longer prompt is rejected before any worker sees it.
const maxPromptTokens = 4096

// frontend is a Dynamo frontend that sends each request to the least loaded workers.
type frontend struct {
	registry
	deployment *Deployment
	served     atomic.Int64

	active                                            prometheus.Gauge
	output, requests, stalls                          prometheus.Counter
	input, firstToken, betweenTokens, endToEnd, delay prometheus.Histogram

	mu   sync.Mutex
	load map[*worker]int // the requests that each has been sent, and has not finished
}

func newFrontend(d *Deployment) *frontend {
	r := newRegistry(prometheus.Labels{"model": model})
	r.gauge("dynamo_frontend_router_queue_pending_requests")
	return &frontend{
		registry:   r,
		deployment: d,
		load:       map[*worker]int{},

		active:        r.gauge("dynamo_frontend_active_requests"),
		output:        r.counter("dynamo_frontend_output_tokens_total"),
		requests:      r.counter("dynamo_frontend_requests_total"),
		stalls:        r.counter("dynamo_frontend_event_loop_stall_total"),
		input:         r.histogram("dynamo_frontend_input_sequence_tokens", 16),
		firstToken:    r.histogram("dynamo_frontend_time_to_first_token_seconds", 0.001),
		betweenTokens: r.histogram("dynamo_frontend_inter_token_latency_seconds", 0.001),
		endToEnd:      r.histogram("dynamo_frontend_request_duration_seconds", 0.01),
		delay:         r.histogram("dynamo_frontend_event_loop_delay_seconds", 0.0005),
	}
}

func (f *frontend) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", f.Handler)
	mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /v1/completions", f.serveCompletion)
	return mux
}

func (f *frontend) serveCompletion(w http.ResponseWriter, r *http.Request) {
	var c completion
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if c.PromptTokens > maxPromptTokens {
		http.Error(w, "the prompt is too long", http.StatusBadRequest)
		return
	}

	var stray sync.WaitGroup
	if f.deployment.fault == StrayTraffic && f.served.Add(1)%2 == 0 {
		stray.Go(func() { f.complete(c) })
	}
	answer := f.complete(c)
	stray.Wait()

	_ = json.NewEncoder(w).Encode(answer) // fails only if the client has left
}

// complete has a request prefilled and decoded, and returns it with the gaps between its tokens.
func (f *frontend) complete(c completion) completion {
	arrived := time.Now()
	f.active.Inc()
	f.input.Observe(float64(c.PromptTokens))
	f.passEventLoop()

	tokens := 0
	last := arrived
	onToken := func() {
		f.output.Inc()
		now := observeToken(tokens, last, f.firstToken, f.betweenTokens)
		if tokens > 0 {
			c.GapsS = append(c.GapsS, now.Sub(last).Seconds())
		}
		last = now
		tokens++
	}
	f.route(schema.RolePrefill, func(w *worker) { w.prefill(c.PromptTokens) })
	f.route(schema.RoleDecode, func(w *worker) { w.decode(c.PromptTokens, c.OutputTokens, onToken) })

	f.requests.Inc()
	f.endToEnd.Observe(time.Since(arrived).Seconds())
	f.active.Dec()
	return c
}

// passEventLoop reports a short delay without spending it, unless the frontend is stalled.
func (f *frontend) passEventLoop() {
	delay := 200 * time.Microsecond
	if f.deployment.fault == StalledFrontend {
		delay = 300 * time.Millisecond
		f.stalls.Inc()
		time.Sleep(delay)
	}
	f.delay.Observe(delay.Seconds())
}

// route calls use with the least loaded worker of a role.
func (f *frontend) route(role string, use func(*worker)) {
	candidates := slices.DeleteFunc(slices.Clone(f.deployment.workers[role]), func(w *worker) bool {
		return f.deployment.strikes(IdleWorker, w.name, "decode-1")
	})

	f.mu.Lock()
	w := slices.MinFunc(candidates, func(a, b *worker) int { return f.load[a] - f.load[b] })
	f.load[w]++
	f.mu.Unlock()

	use(w)

	f.mu.Lock()
	f.load[w]--
	f.mu.Unlock()
}
