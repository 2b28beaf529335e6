package signals

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// Those with a tp_rank repeat the same requests, so that a body with both never takes the fast path.
var steadyTestSeries = []string{
	`vllm:generation_tokens_total{engine="0"}`,
	`vllm:generation_tokens_total{engine="1"}`,
	`vllm:prompt_tokens_total{engine="0"}`,
	`vllm:request_success_total{finished_reason="stop"}`,
	`vllm:request_success_total{finished_reason="error"}`,
	`vllm:prefix_cache_hits_total`,
	`vllm:prefix_cache_queries_total`,
	`vllm:request_queue_time_seconds_sum`,
	`vllm:request_queue_time_seconds_count`,
	`vllm:time_to_first_token_seconds_bucket{le="1"}`,
	`vllm:time_to_first_token_seconds_bucket{le="+Inf"}`,
	`vllm:num_requests_running`,
	`sglang:generation_tokens_total{tp_rank="0"}`,
	`vllm:num_preemptions_total{tp_rank="0"}`,
	`vllm:num_preemptions_total{tp_rank="1"}`,
}

// wanderingServer mostly counts up, and now and then does what else a server can.
type wanderingServer struct {
	random *rand.Rand
	values []float64
	absent []bool
}

func (s *wanderingServer) nextBody() []byte {
	if s.random.IntN(60) == 0 {
		clear(s.values) // a restart
	}
	if s.random.IntN(12) == 0 {
		i := len(s.absent) - 1 - s.random.IntN(1+s.random.IntN(len(s.absent)))
		s.absent[i] = !s.absent[i]
	}

	var body strings.Builder
	for i, series := range steadyTestSeries {
		s.values[i] += float64(s.random.IntN(3)) * s.random.Float64() * 100
		value := s.values[i]
		if rare := []float64{0, value - 1, -5, math.NaN(), 1e308}; s.random.IntN(1500) < len(rare) {
			value = rare[s.random.IntN(len(rare))]
		}
		if !s.absent[i] {
			fmt.Fprintln(&body, series, value)
		}
	}
	return []byte(body.String())
}

func TestASteadyScrapeGivesWhatAnyOtherWould(t *testing.T) {
	steadyScrapes := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 7))
		server := wanderingServer{random, make([]float64, len(steadyTestSeries)), make([]bool, len(steadyTestSeries))}
		server.absent[len(server.absent)-1] = true

		parser := capture.NewParser(func(string) bool { return true })
		plain, fast := NewTracker(parser.Catalog), NewTracker(parser.Catalog)
		plain.plainOnly = true

		record := schema.NewRecord(schema.Target{URL: "http://simulated/metrics", Role: schema.RoleAgg, Worker: "agg-0"})
		record.TimestampNS = 1e9
		for step := range 150 {
			record.TimestampNS += 1e8 * (random.Int64N(40) - 1) // it may stand still, or go back
			line, ok := capture.DecodeLine([]byte(strings.TrimSpace(string(record.AppendLine(nil, server.nextBody())))))
			require.True(t, ok)
			s := parser.Parse(&line)
			s.Superseded = random.IntN(50) == 0
			s.Covered = s.Superseded && random.IntN(2) == 0

			if fast.endpoint(s.Endpoint).staysSteady(s) {
				steadyScrapes++
			}
			// As text, so that NaN equals itself. Each float is printed with all its digits.
			require.Equal(t, fmt.Sprintf("%+v", plain.Add(s)), fmt.Sprintf("%+v", fast.Add(s)), "seed %d, step %d", seed, step)
			require.Equal(t, plain.endpoint(s.Endpoint).turns, fast.endpoint(s.Endpoint).turns)
		}

		assert.Equal(t, allVanished(plain), allVanished(fast), "seed %d", seed)
	}
	assert.Greater(t, steadyScrapes, 1500, "of 9000")
}

func allVanished(t *Tracker) (all []Vanished) {
	for _, vanished := range t.Vanished() {
		all = append(all, vanished)
	}
	return all
}
