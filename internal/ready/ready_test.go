package ready

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/fetch"
	"srtscope/internal/sim"
	"srtscope/schema"
)

// answers gives what each URL answers from each second on: a status code or a body. Others answer 404.
type answers map[string]map[int]any

func (a answers) network() sim.Network {
	start := time.Now()
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer any = http.StatusNotFound
		for second := range int(time.Since(start).Seconds()) + 1 {
			if later, changes := a[r.URL.Host+r.URL.RequestURI()][second]; changes {
				answer = later
			}
		}
		if code, ok := answer.(int); ok {
			w.WriteHeader(code)
		} else {
			fmt.Fprint(w, answer)
		}
	})

	network := sim.Network{}
	for url := range a {
		host, _, _ := strings.Cut(url, "/")
		network[host] = handler
	}
	return network
}

var healthy = map[int]any{0: 200}

func healthyFrom(second int) map[int]any { return map[int]any{0: 503, second: 200} }

// instances is Dynamo's body, in which every component also has an endpoint that does not count.
func instances(components ...string) string {
	var list []string
	for _, c := range components {
		list = append(list, fmt.Sprintf(`{"component": %q, "endpoint": "generate"}, {"component": %[1]q, "endpoint": "clear_kv_blocks"}`, c))
	}
	return `{"status": "healthy", "instances": [` + strings.Join(list, ",") + `]}`
}

func target(worker, url string) schema.Target {
	role, _, _ := strings.Cut(worker, "-")
	return schema.Target{Worker: worker, Role: role, URL: "http://" + url}
}

func with(t schema.Target, change func(*schema.Target)) schema.Target {
	change(&t)
	return t
}

func TestWhenADeploymentIsReady(t *testing.T) {
	frontend := target("frontend-0", "f/metrics")
	prefill := target("prefill-0", "p/metrics")
	decode := target("decode-0", "d/metrics")
	secondRank := with(target("decode-0", "r/metrics"), func(t *schema.Target) { t.Rank = 4 })
	routerMetrics := with(frontend, func(t *schema.Target) { t.MetricsOnly = true })

	for name, c := range map[string]struct {
		frontendType, public string
		targets              []schema.Target
		gpus                 []schema.GPU
		answers              answers
		readyS               float64
		logged               string
	}{
		"every worker, not the first": {
			targets: []schema.Target{prefill, decode},
			answers: answers{"p/health": healthyFrom(2), "d/health": healthyFrom(7)},
			readyS:  7, logged: "not ready yet: HTTP 503 Service Unavailable (decode-0 at http://d/health)",
		},
		"a frontend that lists no workers": {
			targets: []schema.Target{decode, frontend},
			answers: answers{"f/health": healthy, "f/workers": {0: 501}, "d/health": healthyFrom(4)},
			readyS:  4,
		},
		"Dynamo counts by role, whatever its workers' own /health says": {
			frontendType: "dynamo", public: "http://f", targets: []schema.Target{frontend, prefill, decode},
			answers: answers{"d/health": {0: 503}, "f/health": {
				0: instances(), 3: instances("backend", "backend", "router"), 6: instances("tensorrt_llm", "prefill"),
			}},
			readyS: 6, logged: "has 0 of 1 prefill worker and 0 of 1 decode or aggregate worker",
		},
		"Dynamo alone needs one worker": {
			targets: []schema.Target{frontend},
			answers: answers{"f/health": {0: instances(), 2: instances("prefill"), 3: instances("decode")}},
			readyS:  3,
		},
		"each frontend behind nginx": {
			frontendType: "dynamo", public: "http://nginx", targets: []schema.Target{frontend, decode},
			answers: answers{"nginx/health": {0: instances("decode")}, "f/health": {0: instances(), 5: instances("decode")}},
			readyS:  5,
		},
		"each data-parallel process of vLLM": {
			frontendType: "dynamo", targets: []schema.Target{frontend, decode, secondRank},
			answers: answers{"d/metrics": {0: "vllm:a 1"}, "f/health": {0: instances("backend"), 8: instances("backend", "backend")}},
			readyS:  8, logged: "has 1 of 2 decode",
		},
		"only the leader of SGLang's": {
			frontendType: "dynamo", targets: []schema.Target{frontend, decode, secondRank},
			answers: answers{"d/metrics": {0: "dynamo_component_a 1", 2: "sglang:a 1"}, "f/health": {0: instances("backend")}},
			readyS:  2,
		},
		"neither a follower nor an added target is in the list": {
			frontendType: "dynamo",
			targets: []schema.Target{
				frontend, decode, with(secondRank, func(t *schema.Target) { t.Follower = true }),
				with(target("decode-1", "x/metrics"), func(t *schema.Target) { t.Unlisted = true }),
			},
			answers: answers{"f/health": {0: instances("backend")}, "x/health": healthyFrom(3)},
			readyS:  3,
		},
		"a router's healthy workers": {
			frontendType: "sglang-router", public: "http://router", targets: []schema.Target{routerMetrics, prefill, decode},
			answers: answers{"router/health": healthy, "router/workers": {
				0: 503,
				1: `{"stats": {"prefill_count": 0, "decode_count": 1}}`,
				2: `{"stats": {"prefill_count": 1, "decode_count": 1}, "workers": [{"worker_type": "prefill", "is_healthy": false}]}`,
				9: `{"stats": {"prefill_count": 1, "regular_count": 1}}`,
			}},
			readyS: 9,
		},
		"smg's workers, of which two speak only gRPC": {
			frontendType: "smg", public: "http://router", targets: []schema.Target{routerMetrics, decode},
			gpus: []schema.GPU{
				{Role: "prefill", Worker: "prefill-0"}, {Role: "prefill", Worker: "prefill-0", Index: 1},
				{Role: "decode", Worker: "decode-0"}, {Role: "decode", Worker: "decode-1"},
			},
			answers: answers{"router/health": healthy, "router/workers": {
				0: `{"stats": {"decode_count": 1}}`,
				3: `{"stats": {"prefill_count": 1, "decode_count": 2}}`,
			}},
			readyS: 3, logged: "has 0 of 1 prefill worker and 1 of 2 decode",
		},
		"a router that was named as a worker": {
			targets: []schema.Target{target("agg-0", "f/metrics")},
			answers: answers{"f/health": healthy, "f/workers": {0: `{"stats": {}}`, 4: `{"stats": {"regular_count": 1}}`}},
			readyS:  4,
		},
		"such a router speaks for no other target": {
			targets: []schema.Target{target("agg-0", "f/metrics"), prefill, decode},
			answers: answers{"f/health": healthy, "f/workers": {0: `{"stats": {"regular_count": 1}}`}, "p/health": healthy, "d/health": {6: 200}},
			readyS:  6,
		},
		"Dynamo named as a worker is not one of its own": {
			targets: []schema.Target{target("agg-0", "f/metrics"), decode},
			answers: answers{"f/health": {0: instances(), 2: instances("decode")}},
			readyS:  2,
		},
		"workers that a proxy tells apart by the query": {
			targets: []schema.Target{target("agg-0", "proxy/metrics?w=0"), target("agg-1", "proxy/metrics?w=1")},
			answers: answers{"proxy/health?w=0": healthy, "proxy/health?w=1": healthyFrom(6)},
			readyS:  6,
		},
		"a router's worker that says it is not ready": {
			targets: []schema.Target{frontend, decode},
			answers: answers{"f/health": healthy, "f/workers": {0: `{"stats": {"regular_count": 1}}`}, "d/health": healthyFrom(3)},
			readyS:  3,
		},
		"below a proxy's prefixes, whose own /health says nothing": {
			targets: []schema.Target{target("agg-0", "proxy/a/metrics"), target("agg-1", "proxy/b/prometheus/metrics")},
			answers: answers{"proxy/health": healthy, "proxy/a/health": {2: 200}, "proxy/b/health": {5: 200}},
			readyS:  5,
		},
		"a path that is the server's own": {
			targets: []schema.Target{target("agg-0", "a/v1/metrics")},
			answers: answers{"a/v1/metrics": {0: "a 1"}, "a/health": healthyFrom(4)},
			readyS:  4,
		},
		"workers whose /health cannot be read": {
			targets: []schema.Target{frontend, prefill, decode},
			answers: answers{"f/health": healthy, "p/health": {0: 401}, "d/metrics": {3: "a 1"}},
			readyS:  3,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				log, err := wait(t, c.answers, Options{Plan: schema.Plan{FrontendType: c.frontendType, PublicURL: c.public, Targets: c.targets, GPUs: c.gpus}})
				require.NoError(t, err)
				assert.Equal(t, c.readyS, time.Since(start).Seconds())
				assert.Contains(t, log, c.logged)
			})
		})
	}
}

func wait(t *testing.T, a answers, opts Options) (logged string, err error) {
	var log bytes.Buffer
	opts.Logger = slog.New(slog.NewTextHandler(&log, nil))
	opts.Client = fetch.NewClient(fetch.Options{Timeout: time.Second, MaxBody: 1 << 20, Transport: a.network()})
	defer opts.Client.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 150*time.Second)
	defer cancel()
	err = Wait(ctx, opts)
	return log.String(), err
}

func TestWhatIsMissingIsToldEachMinuteAndAtTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var plan schema.Plan
		for i := range 12 {
			plan.Targets = append(plan.Targets, target(fmt.Sprint("agg-", i), fmt.Sprint("n", i, "/metrics")))
		}
		log, err := wait(t, answers{"n0/health": healthy}, Options{Plan: plan})
		assert.Regexp(t, `^connection refused \(agg-1 at http://n1/health\); .*agg-8 .*; and 3 more$`, err)
		assert.Equal(t, 3, strings.Count(log, "not ready yet"))
	})
}

func TestAKeyThatCouldNotBeReadKeepsNoBenchmarkWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := Options{Plan: schema.Plan{Targets: []schema.Target{target("agg-0", "a/metrics")}}}
		locked := answers{"a/health": {0: 401}}
		_, err := wait(t, locked, opts)
		require.ErrorContains(t, err, "--api-key-file")

		opts.KeyMissing = true
		_, err = wait(t, locked, opts)
		require.NoError(t, err)
	})
}
