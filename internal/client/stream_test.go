package client

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"srtscope/internal/testkit"
)

func TestAnErrorNamesItsFileAndPlaceInOurOwnWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "it is empty",
		"[]\n":                             "it is empty",
		"{}\n{}\n7":                        "line 3: it holds something else than a JSON object",
		"{\"a\": NaN,\n\n, private":        "line 3: it is not JSON",
		"private,words\n":                  "line 1: it is not JSON",
		"{\"a\": [1,\n2":                   "line 2: it is cut short",
		"{\"generated_texts\": [\"private": "line 1: it is cut short",
		"{\"itls\": [[1, 2":                "line 1: it is cut short",
		"{\"a\": Infin":                    "line 1: it is",
		`{"request_count": {}}`:            "start_time: expected AIPerf's time",
	} {
		path := testkit.Write(t, filepath.Join(t.TempDir(), "r.json"), text)
		_, err := ReadFile(path, Options{Zone: time.UTC}, func(*Result) error { return nil })
		require.ErrorContains(t, err, path+": "+want)
		assert.NotRegexp(t, "private|jsontext|EOF|invalid character", strings.TrimPrefix(err.Error(), path))
	}
}

func TestWhatIsNoResultFileIsRefusedAtOnce(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666))
	require.NoError(t, os.Truncate(testkit.Write(t, filepath.Join(dir, "huge"), ""), maxFileBytes+1))

	for name, want := range map[string]string{".": "is not a regular file", "pipe": "is not a regular file", "huge": "over the limit of 16 GiB", "gone": "does not exist"} {
		_, err := ReadFile(filepath.Join(dir, name), Options{}, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestAResultReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := "{" + strings.Join(detailedKeys, ",\n") + `, "request_rate": Infinity}`
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		return encoded
	}
	want := parseOne(t, clean)

	for name, text := range map[string]string{
		"a byte order mark":   "\ufeff" + clean,
		"UTF-16":              utf16(unicode.LittleEndian),
		"UTF-16, big-endian":  utf16(unicode.BigEndian),
		"Windows's line ends": strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n\r\n",
		"a value a line":      strings.NewReplacer(", ", " ,\n\t", "[", "[\n", "]", "\n]").Replace(clean),
		"Latin-1 in a reply":  strings.Replace(clean, `"a"`, "\"caf\xe9\"", 1),
		"exponents":           strings.Replace(clean, "[0.1, 0.3]", "[1e-1, 3E-1]", 1),
		"in an array":         "[" + clean + "]",
	} {
		got := parseOne(t, text)
		assert.Equal(t, testkit.JSON(t, want), testkit.JSON(t, got), name)
		assert.Equal(t, described(want.Requests), described(got.Requests), name)
	}
}

func TestBulkOutsideTheRequestsCrowdsNothingOut(t *testing.T) {
	text := `{"long": "` + strings.Repeat(`é\u00e9\"\\`, 100_000) + `", "wide": {` + strings.Repeat(`"k": [1, {"a": 2}], `, 300_000) + `"k": 1}, "duration": 3}`
	assert.Equal(t, 3.0, *parseOne(t, text).DurationS)
}

func TestALongStringIsCutBetweenEscapes(t *testing.T) {
	for limit := range 30 {
		cut, _, err := transform.String(&pythonFilter{maxText: limit}, `["\u00e9\"\\\u00e9\"\\\u00e9\"\\ and so on", NaN]`)
		require.NoError(t, err)
		assert.True(t, json.Valid([]byte(cut)), cut)
		assert.NotContains(t, cut, "so on", limit)
	}
}

// FuzzFilter holds the filter equal to a regular expression, wherever its input is split.
func FuzzFilter(f *testing.F) {
	f.Add(`{"a": NaN, "b": [-Infinity, Infinity, -1], "c": "NaN \" Infinity \\", "d": NaN}`)
	f.Add(strings.Repeat(" ", 4090) + `[-Infinity, "\u00e9", -Infinity]`)
	tokens := regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

	f.Fuzz(func(t *testing.T, text string) {
		want := tokens.ReplaceAllStringFunc(text, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return "null"
		})
		for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got, err := io.ReadAll(transform.NewReader(source, &pythonFilter{maxText: len(text)}))
			require.NoError(t, err)
			if json.Valid([]byte(want)) {
				require.Equal(t, want, string(got))
			}
		}
	})
}

// FuzzNumbers holds the fast parser of gaps to within rounding of encoding/json.
func FuzzNumbers(f *testing.F) {
	f.Add([]byte("[0.012345678901234567, 3, 1e-05 ,\n-0.5, 0.0, 123456789012345678901234.5, 0.00000000000000000000000125]"))
	f.Add([]byte(`[1, "two"]`))
	f.Add([]byte(`[ ]`))

	f.Fuzz(func(t *testing.T, text []byte) {
		if !json.Valid(text) || text[0] != '[' {
			return
		}
		got := appendNumbers(nil, text)

		var want []float64
		if json.Unmarshal(text, &want) != nil || bytes.Contains(text, []byte("null")) {
			require.Empty(t, got)
			return
		}
		require.Len(t, got, len(want))
		for i := range want {
			require.InDelta(t, want[i], got[i], 3e-16*max(want[i], -want[i]))
		}
	})
}

// FuzzParse checks that no input panics, and that each result can be stored.
func FuzzParse(f *testing.F) {
	f.Add("{" + strings.Join(detailedKeys, ",") + "}")
	f.Add(aiperfLines)
	f.Add(`{"benchmarks": [` + guidellmLevel(`{"type_": "constant", "rate": 1}`, 5) + "]}")

	f.Fuzz(func(t *testing.T, text string) {
		results, _ := Parse([]byte(text), time.UTC)
		for _, r := range results {
			_, err := json.Marshal(r)
			require.NoError(t, err)
		}
	})
}
