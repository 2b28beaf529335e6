package tests

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// The load of a large result. Each of its requests takes about 4 KB.
const (
	largeRequestsPerS = 200
	largePromptTokens = 1024
	largeReplyTokens  = 151
)

// pythonFloat is what Python prints for a time between two readings of perf_counter: 16 or 17 digits.
func pythonFloat(seconds float64) string { return strconv.FormatFloat(seconds, 'f', -1, 64) }

// someReplies returns the gaps and the text of replies, as JSON. Many requests share each, so that a result is written quickly.
func someReplies(random *rand.Rand) (gaps, texts []string) {
	const count = 997
	words := []string{" the", " of", " model", " token", ",", " is", " serve", " and", `\n`, ` \"a\"`, ` caf\u00e9`, " rate"}
	for range count {
		var gapsS []string
		for range largeReplyTokens - 1 {
			gapsS = append(gapsS, pythonFloat(0.015+0.01*random.Float64()))
		}
		gaps = append(gaps, "["+strings.Join(gapsS, ", ")+"]")

		var text strings.Builder
		for range largeReplyTokens {
			text.WriteString(words[random.IntN(len(words))])
		}
		texts = append(texts, `"`+text.String()+`"`)
	}
	return gaps, texts
}

// largeSummary is that of a run of so many requests.
func largeSummary(requests int) clientResult {
	const lastReplyS = 3
	return vllmResult(1024).with(clientResult{
		"request_rate":        largeRequestsPerS,
		"duration":            requests/largeRequestsPerS + lastReplyS,
		"num_prompts":         requests,
		"completed":           requests,
		"total_input_tokens":  requests * largePromptTokens,
		"total_output_tokens": requests * largeReplyTokens,
	})
}

// writeLargeResult writes the summary with the arrays of `vllm bench serve --save-detailed`, and returns its path.
func writeLargeResult(t testing.TB, summary clientResult) (path string) {
	const uptimeS = 86_400
	random := rand.New(rand.NewPCG(1, 2))
	gaps, texts := someReplies(random)

	path = filepath.Join(t.TempDir(), "large.json")
	file, err := os.Create(path)
	require.NoError(t, err)
	out := bufio.NewWriterSize(file, 1<<20)

	writeArray := func(key string, item func(request int) string) {
		fmt.Fprintf(out, ", %q: [%s", key, item(0))
		for request := 1; request < summary["completed"].(int); request++ {
			fmt.Fprint(out, ", ", item(request))
		}
		fmt.Fprint(out, "]")
	}
	fmt.Fprint(out, strings.TrimSuffix(testkit.JSON(t, summary), "}\n"))
	writeArray("input_lens", func(int) string { return fmt.Sprint(largePromptTokens) })
	writeArray("output_lens", func(int) string { return fmt.Sprint(largeReplyTokens) })
	writeArray("ttfts", func(int) string { return pythonFloat(0.05 + 0.1*random.Float64()) })
	writeArray("itls", func(i int) string { return gaps[i%len(gaps)] })
	writeArray("start_times", func(i int) string { return pythonFloat(uptimeS + (float64(i)+random.Float64())/largeRequestsPerS) })
	writeArray("generated_texts", func(i int) string { return texts[i%len(texts)] })
	writeArray("errors", func(int) string { return `""` })
	fmt.Fprint(out, "}")

	require.NoError(t, errors.Join(out.Flush(), file.Close()))
	return path
}

func TestAResultMayBeLargerThanMemory(t *testing.T) {
	t.Parallel()
	const (
		requests = 50_000
		memoryKB = 190_000 // of which Go's runtime reserves about 80 MB that it never touches
	)
	source := writeLargeResult(t, largeSummary(requests))
	info, err := os.Stat(source)
	require.NoError(t, err)
	require.Greater(t, info.Size(), int64(memoryKB<<10))

	dir := t.TempDir()
	path := filepath.Join(dir, "out.json")
	// The race detector cannot start under such a limit.
	limited := []string{"env", "PATH=" + plainPath, "sh", "-c", fmt.Sprintf(`ulimit -d %d; exec "$@"`, memoryKB), "sh"}
	run(t, append(limited, windowCall(dir, path, "--", "mv", source, path)...)...)

	w := onlyWindow(t, process(t, dir))
	assert.True(t, w.Valid, w.Reasons)
	assert.Equal(t, new(float64(requests*largeReplyTokens)), w.ClientOutputTokens)
	assert.Len(t, requestsOf(t, dir, w), requests)
}
