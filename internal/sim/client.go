package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

// usualPromptTokens is the length of every prompt that is not meant to be rejected.
const usualPromptTokens = 512

// Load is what a client asks of the deployment. It needs a concurrency, a rate or both.
type Load struct {
	Concurrency int     // the most requests in flight; 0 for no limit
	Rate        float64 // requests a second; 0 for no limit
	Duration    time.Duration
	// Requests may end the sending before Duration does.
	Requests int
	// Pause is how long the client's one thread takes to prepare a request.
	Pause time.Duration
	// Seed draws the lengths of the replies, and Poisson arrivals. With 0, lengths follow a pattern and arrivals are evenly spaced.
	Seed uint64
	// FailEvery makes each nth request one that the frontend rejects; 0 makes none.
	FailEvery int
}

// Run is what a client saw.
type Run struct {
	Load
	Start, End time.Time
	Requests   []*Request // in the order in which they started
}

// Request is one request of a run. One that failed has only its start, its prompt and its error.
type Request struct {
	Start        time.Time
	PromptTokens int
	OutputTokens int
	FirstTokenS  float64
	GapsS        []float64 // between its tokens
	Error        string
}

// Benchmark sends requests to the frontend for the load's duration, and waits for their replies.
func Benchmark(ctx context.Context, client *http.Client, frontendURL string, load Load) (*Run, error) {
	run := &Run{Load: load, Start: time.Now()}
	slots := make(chan struct{}, load.Concurrency)
	var inFlight sync.WaitGroup

	draw := newDraws(load.Seed)
	for i := 0; ctx.Err() == nil && (load.Requests == 0 || i < load.Requests); i++ {
		if load.Rate > 0 {
			due := time.Duration(draw.arrival(i) / load.Rate * float64(time.Second))
			if due >= load.Duration {
				break
			}
			time.Sleep(due - time.Since(run.Start))
		}
		if load.Concurrency > 0 {
			slots <- struct{}{}
		}
		time.Sleep(load.Pause)
		if time.Since(run.Start) >= load.Duration {
			break
		}

		request := &Request{Start: time.Now()}
		run.Requests = append(run.Requests, request)
		c := load.completion(i, draw.outputTokens(i))
		inFlight.Go(func() {
			request.send(ctx, client, frontendURL, c)
			if load.Concurrency > 0 {
				<-slots
			}
		})
	}

	inFlight.Wait()
	run.End = time.Now()
	return run, ctx.Err()
}

// draws gives what differs from one request to the next. Each method is called once for each request, in their order.
type draws struct {
	random  *rand.Rand // nil without a seed
	arrived float64
}

func newDraws(seed uint64) *draws {
	if seed == 0 {
		return &draws{}
	}
	return &draws{random: rand.New(rand.NewPCG(seed, 0))}
}

// arrival returns when the ith request is due, at one request a second.
func (d *draws) arrival(i int) float64 {
	if d.random == nil || i == 0 {
		return float64(i)
	}
	d.arrived += d.random.ExpFloat64()
	return d.arrived
}

// outputTokens is 32 on average. Lengths differ, so that users do not move in lockstep.
func (d *draws) outputTokens(i int) int {
	if d.random == nil {
		return 24 + i*7%17
	}
	return 8 + d.random.IntN(49)
}

// completion returns the ith request.
func (l Load) completion(i, outputTokens int) completion {
	c := completion{PromptTokens: usualPromptTokens, OutputTokens: outputTokens}
	if l.FailEvery > 0 && (i+1)%l.FailEvery == 0 {
		c.PromptTokens = maxPromptTokens + 1
	}
	return c
}

func (r *Request) send(ctx context.Context, client *http.Client, frontendURL string, c completion) {
	r.PromptTokens = c.PromptTokens
	reply, err := post(ctx, client, frontendURL, c)
	if err != nil {
		r.Error = err.Error()
		return
	}

	// The reply comes in one piece, so all time that was not between tokens counts as before the first.
	r.OutputTokens = reply.OutputTokens
	r.GapsS = reply.GapsS
	r.FirstTokenS = time.Since(r.Start).Seconds() - sum(reply.GapsS)
}

func post(ctx context.Context, client *http.Client, frontendURL string, c completion) (completion, error) {
	body, err := json.Marshal(c)
	if err != nil {
		return c, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, frontendURL+"/v1/completions", bytes.NewReader(body))
	if err != nil {
		return c, err
	}

	response, err := client.Do(request)
	if err != nil {
		return c, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return c, errors.New(http.StatusText(response.StatusCode))
	}

	err = json.NewDecoder(response.Body).Decode(&c)
	return c, err
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
