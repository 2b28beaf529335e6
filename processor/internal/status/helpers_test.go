package status

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

const (
	rawName    = "raw_prometheus.jsonl"
	errorsName = "scrape_errors.jsonl"
)

func ns(second float64) int64 { return 1_700_000_000e9 + int64(second*1e9) }

// worker is planned without a path, as a launcher plans it.
func worker(index int) schema.Target {
	host := fmt.Sprint("node", index)
	return schema.Target{URL: "http://" + host + ":8000", Role: schema.RoleAgg, Worker: fmt.Sprint("agg-", index), Host: host}
}

// sidecarOf started at a second, and has not stopped.
func sidecarOf(second float64, targets ...schema.Target) schema.Capture {
	return schema.Capture{Version: 1, Host: "head", IntervalS: 1, StartedNS: ns(second), Plan: schema.Plan{Targets: targets}}
}

func stopped(c schema.Capture, second float64) schema.Capture {
	c.StoppedNS = new(ns(second))
	return c
}

func shard(c schema.Capture, name string) schema.Capture {
	c.Shard = name
	return c
}

func line(t schema.Target, second float64, body, failure string) string {
	r := schema.NewRecord(t)
	r.EndpointURL += "/metrics"
	r.TimestampNS = ns(second)
	r.Error = failure
	return string(r.AppendLine(nil, []byte(body)))
}

// counted is a body with 3 requests running and 2 waiting.
func counted(tokens float64) string {
	return fmt.Sprintf("vllm:generation_tokens_total %f\nvllm:num_requests_running 3\nvllm:num_requests_waiting 2\n", tokens)
}

// steady has the targets answer each second, and make 50 tokens in it.
func steady(first, last int, targets ...schema.Target) string {
	var lines strings.Builder
	for second := first; second <= last; second++ {
		for _, t := range targets {
			lines.WriteString(line(t, float64(second), counted(float64(50*second)), ""))
		}
	}
	return lines.String()
}

func failing(first, last int, t schema.Target, failure string) string {
	var lines strings.Builder
	for second := first; second <= last; second++ {
		lines.WriteString(line(t, float64(second), "", failure))
	}
	return lines.String()
}

// framed packs text as the sidecar does: a block for each line, a frame for some, and the last one open.
func framed(t *testing.T, text string, linesPerFrame int) string {
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<17))
	require.NoError(t, err)

	count := 0
	for line := range strings.Lines(text) {
		if count == linesPerFrame {
			require.NoError(t, w.Close())
			w.Reset(&packed)
			count = 0
		}
		fmt.Fprint(w, line)
		require.NoError(t, w.Flush())
		count++
	}
	return packed.String()
}

// files is a log directory, by name. What is not a string is written as JSON.
type files map[string]any

func (fs files) write(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range fs {
		text, isText := content.(string)
		if !isText {
			text = testkit.JSON(t, content)
		}
		testkit.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

func (fs files) at(t *testing.T, second float64) *schema.Status {
	s, err := Read(t.Context(), fs.write(t), time.Unix(0, ns(second)))
	require.NoError(t, err)
	return s
}

// told gives for each target whether it is up, its tokens a second, and its running and waiting requests.
func told(s *schema.Status) (targets []string) {
	for _, t := range s.Targets {
		targets = append(targets, strings.Join([]string{orDash(t.Up), orDash(t.OutputTokensPerS), orDash(t.Running), orDash(t.Waiting)}, " "))
	}
	return targets
}

const (
	healthy = "true 50 3 2"
	down    = "false - - -"
	unknown = "- - - -"
)

func orDash[T any](v *T) string {
	if v == nil {
		return "-"
	}
	if number, ok := any(*v).(float64); ok {
		return fmt.Sprintf("%.6g", number)
	}
	return fmt.Sprint(*v)
}
