package client

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// described gives each request as "start ttft tpot e2e max_itl input output error".
func described(requests []Request) (list []string) {
	for _, r := range requests {
		start := "-"
		if r.StartNS != NoStart {
			start = fmt.Sprint(r.StartNS)
		}
		text := fmt.Sprintf("%s %.6g %.6g %.6g %.6g %v %v %s", start, r.FirstTokenS, r.PerTokenS, r.EndToEndS, r.LongestGapS, r.InputTokens, r.OutputTokens, r.Error)
		list = append(list, strings.TrimSpace(strings.ReplaceAll(text, "NaN", "-")))
	}
	return list
}

var detailedKeys = []string{
	`"model_id": "m", "duration": 5, "completed": 3, "failed": 1, "total_output_tokens": 9, "p99_ttft_ms": 777`,
	`"input_lens": [10, 20, 30, 40]`,
	`"output_lens": [5, 0, 1, 3]`,
	`"ttfts": [0.1, 0.5, 0.2, 0.4]`,
	`"itls": [[0.1, 0.3], [9], [], [0.2, 0.4]]`,
	`"start_times": [100.02, 100.5, 101, 104]`,
	`"generated_texts": ["a", "", "b", "c"]`,
	`"errors": ["", "Bad Gateway", "", ""]`,
}

func TestRequestsComeFromArraysInAnyOrder(t *testing.T) {
	keys := slices.Clone(detailedKeys)
	for range 2 {
		r := parseOne(t, "{"+strings.Join(keys, ",")+"}")
		assert.Equal(t, []string{
			"100020000000 0.1 0.1 0.5 0.3 10 5",
			"100500000000 0.5 - - 9 20 0 Bad Gateway",
			"101000000000 0.2 - 0.2 - 30 1",
			"104000000000 0.4 0.3 1 0.4 40 3",
		}, described(r.Requests))
		assert.True(t, r.AllRequests)
		slices.Reverse(keys)
	}
}

func TestPercentilesThatTheClientLeftOutComeFromItsRequests(t *testing.T) {
	r := parseOne(t, "{"+strings.Join(detailedKeys, ",")+"}")

	// Of 0.1, 0.2 and 0.4, the 90th percentile has rank 1.8. Of the gaps 0.1 to 0.4, it has rank 2.7.
	assert.InDelta(t, 0.2, r.LatencyS(FirstToken, Median), 1e-12)
	assert.InDelta(t, 0.36, r.LatencyS(FirstToken, P90), 1e-12)
	assert.InDelta(t, 0.37, r.LatencyS(BetweenChunks, P90), 1e-12, "the failed request's gap does not count")
	assert.InDelta(t, 0.2, r.LatencyS(PerToken, Median), 1e-12)
	assert.InDelta(t, 1.7/3, r.LatencyS(EndToEnd, Mean), 1e-12)
	assert.Equal(t, 0.777, r.LatencyS(FirstToken, P99), "the client's own wins")
}

func TestASampleOfRequestsGivesNoPercentiles(t *testing.T) {
	r := parseOne(t, `{"duration": 1, "completed": 50, "ttfts": [1, 2], "errors": ["", ""]}`)
	assert.Len(t, r.Requests, 2)
	assert.False(t, r.AllRequests)
	assert.Empty(t, r.LatencyMS)
	assert.Nil(t, r.Failed)
}

func TestTheRunEndsWithItsLastRequest(t *testing.T) {
	const requests = `"duration": 5, "start_times": [100.25, 104], "ttfts": [1, 0.5], "itls": [[1], [0.25, 0.25]], "errors": ["", ""]`
	assert.Equal(t, &Clock{Kind: MonotonicClock, StartS: 100}, parseOne(t, `{"model_id": "m",`+requests+"}").Clock)
	assert.Equal(t, &Clock{Kind: RunClock}, parseOne(t, `{"model_id": "m", "steady_state": null,`+requests+"}").Clock)
	assert.Nil(t, parseOne(t, "{"+requests+`, "duration": 1}`).Clock, "the requests cannot be those of so short a run")

	rejectedLast := parseOne(t, `{"duration": 5, "request_rate": 1, "start_times": [100.25, 105], "ttfts": [1, 0], "itls": [[1], []], "errors": ["", "Bad Request"]}`)
	assert.Equal(t, &Clock{Kind: MonotonicClock, StartS: 100}, rejectedLast.Clock)
}

func TestWhichRequestsFailed(t *testing.T) {
	for text, want := range map[string][]string{
		`"total_output_tokens": 2, "output_lens": [2, 0]`:                  {"- - - - - - 2", "- - - - - - 0 failed"},
		`"input_lens": [7, 8], "errors": ["", "Conflict"]`:                 {"- - - - - 7 -", "- - - - - 8 - Conflict"},
		`"total_output_tokens": 0, "output_lens": [0], "errors": [null]`:   {"- - - - - - 0"},
		`"failed": 0, "latencies": [2]`:                                    {"- - - 2 - - -"},
		`"failed": 1, "latencies": [2, 3], "failed_requests": [{"a": 1}] `: nil,
	} {
		assert.Equal(t, want, described(parseOne(t, `{"duration": 1, "completed": 1, `+text+"}").Requests), text)
	}
}

func TestManyGapsAreKeptToWithinTheWidthOfABucket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var list requestList
	var all []float64
	for place := range 1200 {
		gaps := make([]float64, 1000)
		for i := range gaps {
			gaps[i] = 0.02 * random.ExpFloat64()
		}
		all = append(all, gaps...)
		list.addGaps(place, gaps)
		list.at(place).OK = true
	}
	slices.Sort(all)

	gaps := list.gapDistribution()
	require.IsType(t, &bucketed{}, gaps)
	require.Equal(t, len(all), gaps.count())
	for _, percent := range []int{50, 90, 99} {
		assert.InEpsilon(t, all[len(all)*percent/100], percentile(gaps, float64(percent)), 0.0003)
	}
}

func TestRequestsPastTheLimitAreLeftOut(t *testing.T) {
	var list requestList
	list.at(0).OK = true
	list.addGaps(MaxRequests, []float64{1})

	r := Result{Completed: new(1.0)}
	r.takeRequests(&list)
	assert.Empty(t, r.Requests)
	assert.Contains(t, r.Loss, "over 5000000 requests")
}

func TestAnErrorKeepsOnlyItsKind(t *testing.T) {
	for text, want := range map[string]string{
		"Bad Request": "Bad Request",
		`Bad Request: {"message": "tell me a secret"}`: "Bad Request",
		"HTTP 429 Too Many Requests":                   "HTTP 429 Too Many Requests",
		"invalid key sk-abc123 given":                  "invalid key",
		"Too long. Your prompt was private":            "Too long",
		"Blocked prompt my private words":              "Blocked prompt",
		"Invalid key swordfish":                        "Invalid key",
		strings.Repeat("no ", 9):                       "no no no no no no no no",
		"PRIVATE_TEXT":                                 "failed",
		"Traceback (most recent call last):\n  File \"a.py\"\n    send('private')\naiohttp.client_exceptions.ClientOSError: private": "aiohttp.client_exceptions.ClientOSError",
	} {
		assert.Equal(t, want, errorKind(text), text)
	}
}

func TestARequestThatWasRejectedLeavesNoDoubt(t *testing.T) {
	// The first request comes 2 s into a run from 100 s to 110 s.
	const text = `{"model_id": "m", "duration": 10, "request_rate": 0.5,
		"start_times": [102, 104, 108], "ttfts": [1, 0, 1], "itls": [[1], [], [1]], "errors": ["", %q, ""]}`

	assert.Equal(t, &Clock{Kind: MonotonicClock, StartS: 100}, parseOne(t, fmt.Sprintf(text, "Bad Request")).Clock)
	assert.Equal(t, &Clock{Kind: MonotonicClock, StartS: 101, DoubtS: 1}, parseOne(t, fmt.Sprintf(text, "Gateway Timeout")).Clock)
}

func TestARequestThatWasNeverSentHasNoStart(t *testing.T) {
	r := parseOne(t, `{"model_id": "m", "duration": 1, "start_times": [100, 0], "ttfts": [1, 0], "errors": ["", "Connection refused"]}`)
	assert.Equal(t, []int64{100e9, NoStart}, []int64{r.Requests[0].StartNS, r.Requests[1].StartNS})
}
