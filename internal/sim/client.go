package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// PromptTokens is the length of every prompt.
const PromptTokens = 512

// Result is a client's result, in the shape of InferenceX's benchmark_serving.
type Result struct {
	Simulated      bool    `json:"simulated"`
	MaxConcurrency int     `json:"max_concurrency"`
	StartUnix      float64 `json:"benchmark_start_time_unix,omitempty"`
	EndUnix        float64 `json:"benchmark_end_time_unix,omitempty"`
	Duration       float64 `json:"duration"`
	Completed      int     `json:"completed"`
	InputTokens    int     `json:"total_input_tokens"`
	OutputTokens   int     `json:"total_output_tokens"`
	MedianTTFTMS   float64 `json:"median_ttft_ms"`
	MedianTPOTMS   float64 `json:"median_tpot_ms"`
	MedianE2EMS    float64 `json:"median_e2el_ms"`
}

// Benchmark keeps concurrency requests in flight at the frontend for about duration.
func Benchmark(ctx context.Context, client *http.Client, frontendURL string, concurrency int, duration time.Duration) (Result, error) {
	var (
		mu              sync.Mutex
		ttft, tpot, e2e []float64
		result          = Result{Simulated: true, MaxConcurrency: concurrency}
		start           = time.Now()
	)
	users, ctx := errgroup.WithContext(ctx)
	for user := range concurrency {
		users.Go(func() error {
			for i := user; time.Since(start) < duration; i++ {
				sent := time.Now()
				// Lengths differ, so that users do not move in lockstep.
				c, err := post(ctx, client, frontendURL, completion{PromptTokens: PromptTokens, OutputTokens: 24 + i*7%17})
				if err != nil {
					return err
				}
				took := time.Since(sent).Seconds()
				mu.Lock()
				result.Completed++
				result.InputTokens += c.PromptTokens
				result.OutputTokens += c.OutputTokens
				ttft, tpot, e2e = append(ttft, c.FirstTokenS), append(tpot, (took-c.FirstTokenS)/float64(c.OutputTokens-1)), append(e2e, took)
				mu.Unlock()
			}
			return nil
		})
	}
	if err := users.Wait(); err != nil {
		return result, err
	}
	result.Duration = time.Since(start).Seconds()
	result.StartUnix = float64(start.UnixNano()) / 1e9
	result.EndUnix = result.StartUnix + result.Duration
	result.MedianTTFTMS, result.MedianTPOTMS, result.MedianE2EMS = medianMS(ttft), medianMS(tpot), medianMS(e2e)
	return result, nil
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
		return c, fmt.Errorf("%s answered %s", frontendURL, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&c)
	return c, err
}

func medianMS(seconds []float64) float64 {
	slices.Sort(seconds)
	return 1000 * seconds[len(seconds)/2]
}
