package tests

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// savedForms returns a result as editors, formatters and PowerShell leave it.
func savedForms(t *testing.T, result clientResult) map[string]string {
	indented, err := json.MarshalIndent(result, "", "\t")
	require.NoError(t, err)
	windows := strings.ReplaceAll(string(indented), "\n", "\r\n") + "\r\n"

	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		require.NoError(t, err)
		return encoded
	}
	return map[string]string{
		"indented":             string(indented),
		"CRLF":                 windows,
		"byte order mark":      "\ufeff" + testkit.JSON(t, result),
		"blank lines":          "\n\n" + testkit.JSON(t, result) + "\n \n",
		"UTF-16 little-endian": utf16(unicode.LittleEndian),
		"UTF-16 big-endian":    utf16(unicode.BigEndian),
	}
}

// measurement is all that a run says of its one window.
type measurement struct {
	window   schema.WindowRow
	requests []schema.RequestRow
	warnings []string
}

// measureSaved records a window of the text in a power package, or else leaves it to --result.
func measureSaved(t *testing.T, text string, recorded bool) measurement {
	p := risingPower(t)
	writeScrapes(t, p.LogDir, 60, func(int) string { return "vllm:num_requests_running 1\n" })
	path := testkit.Write(t, filepath.Join(p.LogDir, "results", "out.json"), text)

	var flags []string
	if recorded {
		run(t, windowCall(p.LogDir, path)...)
	} else {
		p.Manifest.ExpectedWindows = nil
		flags = []string{"--result", path}
	}
	summary := process(t, p.Seal().LogDir, flags...)

	w := onlyWindow(t, summary)
	return measurement{window: w, requests: requestsOf(t, p.LogDir, w), warnings: summary.Warnings}
}

func TestAResultGivesTheSameWindowHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	result := vllmResult(4).between(10, 30).with(clientResult{
		"model_id":            "modèle-小",
		"completed":           2,
		"total_input_tokens":  17,
		"total_output_tokens": 5,
		"input_lens":          []int{8, 9},
		"output_lens":         []int{3, 2},
		"ttfts":               []float64{0.5, 0.25},
		"itls":                [][]float64{{0.125, 0.375}, {0.5}},
		"errors":              []string{"", ""},
	})

	for _, recorded := range []bool{true, false} {
		want := measureSaved(t, testkit.JSON(t, result), recorded)
		require.Equal(t, new("modèle-小"), want.window.Model)
		require.Equal(t, new("measured"), want.window.EnergyGrade)
		require.True(t, want.window.PowerValid, want.window.Reasons)
		require.Len(t, want.requests, 2)

		for name, text := range savedForms(t, result) {
			assert.Equal(t, want, measureSaved(t, text, recorded), "%s, recorded: %t", name, recorded)
		}
	}
}
