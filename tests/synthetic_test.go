//go:build bench || soak

package tests

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"
)

// synthetic is a body shaped like that of vLLM, with synthetic values: at four
// engines, 1600 samples in about 181 KB, of which under half change each second.
type synthetic struct {
	lines  []syntheticLine
	random *rand.Rand
	shape  shape
	second int
}

type syntheticLine struct {
	head  string
	value float64
	grow  func(*rand.Rand) float64 // nil if it stays as it is
}

// shape is a kind of capture.
type shape struct {
	workers, engines, seconds, windows int
	restless, shuffle                  bool
	churnEvery                         int // one in so many series is new in each scrape; 0 for none
}

func newSynthetic(s shape, seed int) *synthetic {
	b := &synthetic{random: rand.New(rand.NewPCG(uint64(seed), 0)), shape: s}
	upTo := func(n int) func(*rand.Rand) float64 { return func(r *rand.Rand) float64 { return float64(r.IntN(n)) } }
	family := func(name, kind string, series func(add func(suffix, labels string, grow func(*rand.Rand) float64))) {
		b.lines = append(b.lines, syntheticLine{head: "# HELP vllm:" + name + " A simulated " + kind + " of the benchmark.\n# TYPE vllm:" + name + " " + kind})
		for engine := range s.engines {
			series(func(suffix, labels string, grow func(*rand.Rand) float64) {
				head := fmt.Sprintf(`vllm:%s%s{engine="%d",%smodel_name="simulated/synthetic-model-v1.0"} `, name, suffix, engine, labels)
				b.lines = append(b.lines, syntheticLine{head, map[string]float64{"_created": 1.78e9 + b.random.Float64()}[suffix], grow})
			})
		}
	}
	for i, name := range []string{"prompt_tokens", "generation_tokens", "request_success", "num_preemptions", "prefix_cache_hits"} {
		family(name+"_total", "counter", func(add func(string, string, func(*rand.Rand) float64)) { add("", "", upTo(5000>>(3*i)+1)) })
	}
	for _, name := range []string{"num_requests_running", "num_requests_waiting", "kv_cache_usage_perc"} {
		family(name, "gauge", func(add func(string, string, func(*rand.Rand) float64)) { add("", "", upTo(2)) })
	}
	for h := range 14 {
		name := append([]string{"time_to_first_token", "inter_token_latency", "e2e_request_latency"}, "request_phase_"+strconv.Itoa(h))[min(h, 3)] + "_seconds"
		family(name, "histogram", func(add func(string, string, func(*rand.Rand) float64)) {
			added := 0.0 // this second; buckets above the last busy one rise together
			for bucket := range 25 {
				var grow func(*rand.Rand) float64
				if bucket >= 14 {
					grow = func(r *rand.Rand) float64 {
						added += float64(r.IntN(4) * min(1, max(0, 17-bucket)))
						return added
					}
				}
				add("_bucket", fmt.Sprintf("le=%q,", append([]string{"+Inf"}, strconv.Itoa(bucket+1)+".0")[min(1, 24-bucket)]), grow)
			}
			add("_count", "", func(*rand.Rand) (count float64) { count, added = added, 0; return count })
			add("_sum", "", func(r *rand.Rand) float64 { return 20 * r.Float64() })
			add("_created", "", nil)
		})
	}
	return b
}

// next returns the body one second on.
func (b *synthetic) next(body []byte) []byte {
	b.second++
	order := b.random.Perm(len(b.lines))
	for i := range b.lines {
		if b.shape.shuffle {
			i = order[i]
		}
		l := &b.lines[i]
		if body = append(body, l.head...); l.head[0] == '#' {
			body = append(body, '\n')
			continue
		}
		if b.shape.churnEvery > 0 && i%b.shape.churnEvery == 0 {
			body = fmt.Appendf(body[:len(body)-2], `,request="%d"} `, b.second)
		}
		if b.shape.restless {
			l.value += 100 * b.random.Float64()
		} else if l.grow != nil {
			l.value += l.grow(b.random)
		}
		if body = strconv.AppendFloat(body, l.value, 'f', -1, 64); l.value == float64(int64(l.value)) {
			body = append(body, ".0"...)
		}
		body = append(body, '\n')
	}
	return body
}

// serveSynthetic returns the URLs of servers whose bodies move on each second. The first hung of them never answer.
func serveSynthetic(t testing.TB, targets, hung, engines, size int) (urls []string) {
	for i := range targets {
		source := newSynthetic(shape{engines: engines}, i)
		var mu sync.Mutex
		body, made := source.next(nil), time.Now()
		if size > 0 {
			body = body[:bytes.LastIndexByte(body[:size], '\n')+1]
		}
		urls = append(urls, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if i < hung {
				<-r.Context().Done()
				return
			}
			mu.Lock()
			defer mu.Unlock()
			if size == 0 && time.Since(made) > time.Second/2 { // small ones stay, to leave the cores to the poller
				body, made = source.next(body[:0]), time.Now()
			}
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			_, _ = w.Write(body)
		}))
	}
	return urls
}

func captureAll(urls []string, dir string, flags ...string) []string {
	for _, url := range urls[1:] {
		flags = append(flags, "--target", "agg="+url)
	}
	return capture(urls[0], dir, flags...)
}
