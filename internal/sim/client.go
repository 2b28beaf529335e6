package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"
)

// PromptTokens is the length of every prompt that the deployment accepts.
const PromptTokens = 512

// Load is what a client asks of the deployment. It needs a concurrency, a rate or both.
type Load struct {
	Concurrency int     // the most requests in flight; 0 for no limit
	Rate        float64 // requests a second, evenly spaced; 0 for no limit
	Duration    time.Duration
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

	for i := 0; ctx.Err() == nil; i++ {
		if load.Rate > 0 {
			due := time.Duration(float64(i) / load.Rate * float64(time.Second))
			if due >= load.Duration {
				break
			}
			time.Sleep(due - time.Since(run.Start))
		}
		if load.Concurrency > 0 {
			slots <- struct{}{}
		}
		if time.Since(run.Start) >= load.Duration {
			break
		}

		request := &Request{Start: time.Now()}
		run.Requests = append(run.Requests, request)
		inFlight.Go(func() {
			request.send(ctx, client, frontendURL, load.completion(i))
			if load.Concurrency > 0 {
				<-slots
			}
		})
	}

	inFlight.Wait()
	run.End = time.Now()
	return run, ctx.Err()
}

// completion returns the ith request. Lengths differ, so that users do not move in lockstep.
func (l Load) completion(i int) completion {
	c := completion{PromptTokens: PromptTokens, OutputTokens: 24 + i*7%17}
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
