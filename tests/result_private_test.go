package tests

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
)

// privateWord is in every prompt, reply and key.
const privateWord = "marmalade"

const (
	privatePrompt = "How much " + privateWord + " do I owe?"
	privateReply  = "Three jars of " + privateWord + "."
	privateKey    = "sk-" + privateWord
)

// privateResults returns a result of each client that stores prompts, replies or keys.
func privateResults() map[string]clientResult {
	vllm := vllmResult(4).with(clientResult{
		"completed":       1,
		"failed":          1,
		"input_lens":      []int{8, 9},
		"output_lens":     []int{2, 0},
		"ttfts":           []float64{0.5, 0},
		"itls":            [][]float64{{0.25}, {}},
		"generated_texts": []string{privateReply, ""},
		"errors":          []string{"", fmt.Sprintf("Bad Request: {%q: %q}", "prompt", privatePrompt)},
		// These are from --metadata.
		"api_key":       privateWord,
		"system_prompt": privateWord,
		"note":          privatePrompt,
		"proxy":         "http://me:" + privateWord + "@proxy",
	})
	sglang := vllm.with(clientResult{
		"total_output_tokens_retokenized": 2,
		"server_info":                     map[string]any{"served_model_name": "tiny", "api_key": privateKey, "admin_api_key": privateKey},
	})
	aiperf := aiperfResult().with(clientResult{
		"input_config": map[string]any{
			"cli_command": "aiperf profile --api-key " + privateKey,
			"endpoint":    map[string]any{"model_names": []string{"tiny"}, "api_key": privateKey},
			"input":       map[string]any{"headers": [][]string{{"Authorization", privateKey}}, "extra": [][]string{{"system", privatePrompt}}},
			"loadgen":     map[string]any{"concurrency": 4},
		},
		"error_request_count": aiperfMetric("requests", 1),
		"error_summary": []map[string]any{{
			"count":         1,
			"error_details": map[string]any{"code": 401, "type": "Unauthorized", "message": "no such key: " + privateKey},
		}},
	})
	return map[string]clientResult{"vllm": vllm, "sglang": sglang, "aiperf": aiperf, "guidellm": privateGuideLLMResult()}
}

func privateGuideLLMResult() clientResult {
	request := map[string]any{
		"request_start_time": powerkit.Epoch + 5,
		"request_end_time":   powerkit.Epoch + 6,
		"request_args":       privatePrompt,
		"output":             privateReply,
		"prompt_tokens":      8,
		"output_tokens":      2,
	}
	benchmark := map[string]any{
		"type_":      "generative_benchmark",
		"start_time": powerkit.Epoch + 4,
		"end_time":   powerkit.Epoch + 44,
		"duration":   40,
		"config": map[string]any{
			"strategy": map[string]any{"type_": "concurrent", "streams": 4},
			"backend":  map[string]any{"model": "tiny", "api_key": privateKey},
		},
		"metrics":  map[string]any{"request_totals": map[string]any{"successful": 1, "errored": 0}},
		"requests": map[string]any{"successful": []any{request}},
	}
	args := map[string]any{"data": []string{privatePrompt}}
	return clientResult{"metadata": map[string]any{"version": 2}, "args": args, "benchmarks": []any{benchmark}}
}

// assertNoFileIsPrivate reads every file below dir. It decodes the tables, since they are compressed.
func assertNoFileIsPrivate(t *testing.T, dir string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		text := testkit.Read(t, path)
		if filepath.Ext(path) == ".parquet" {
			text += fmt.Sprint(readColumns(t, path))
		}
		assert.NotContains(t, text, privateWord, path)
		return nil
	}))
}

func TestPromptsRepliesAndKeysReachNoFileOfOurs(t *testing.T) {
	t.Parallel()
	for client, result := range privateResults() {
		t.Run(client, func(t *testing.T) {
			recorded, afterwards := t.TempDir(), t.TempDir()
			path := filepath.Join(t.TempDir(), "out.json")
			window := start(t, windowAroundCopy(t, recorded, path, testkit.JSON(t, result))...).exits(0)
			assert.NotContains(t, window.stderr.String(), privateWord)

			for dir, flags := range map[string][]string{recorded: nil, afterwards: {"--result", path}} {
				assert.Equal(t, &client, onlyWindow(t, process(t, dir, flags...)).Client)
				assertNoFileIsPrivate(t, dir)
			}
		})
	}
}
