package exposition

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outcome is a Body in a form that reads well in a failure.
type outcome struct {
	Samples         []string
	Bad, Duplicates int
}

func show(name string, labels Labels, value float64) string {
	pairs := make([]string, len(labels))
	for i, l := range labels {
		pairs[i] = fmt.Sprintf("%s=%q", l.Name, l.Value)
	}
	slices.Sort(pairs)
	return fmt.Sprintf("%s{%s} %v", name, strings.Join(pairs, ","), value)
}

func parse(t *testing.T, c *Cache, text string) outcome {
	t.Helper()
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	var body Body
	require.True(t, c.Parse(quoted[1:len(quoted)-1], &body))
	require.Len(t, string([]rune(text)), body.Bytes)
	return outcomeOf(body)
}

func outcomeOf(body Body) outcome {
	o := outcome{Bad: body.Bad, Duplicates: body.Duplicates}
	for i, s := range body.Numbers {
		o.Samples = append(o.Samples, show(body.Keys[s].Name(), body.Keys[s].Labels(), body.Values[i]))
	}
	return o
}

// parseWith reads a body with no cache, giving each line to parseLine.
func parseWith(parseLine func(string) (Sample, bool), text string) outcome {
	var o outcome
	seen := map[string]bool{}
	for line := range SampleLines([]byte(text)) {
		s, ok := parseLine(string(line))
		switch key := show(s.Name, s.Labels, 0); {
		case !ok:
			o.Bad++
		case seen[key]:
			o.Duplicates++
		default:
			seen[key] = true
			o.Samples = append(o.Samples, show(s.Name, s.Labels, s.Value))
		}
	}
	return o
}

func expfmtAlone(line string) (Sample, bool) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(line + "\n"))
	if err != nil {
		return Sample{}, false
	}
	var s Sample
	for name, family := range families {
		s = Sample{Name: name, Value: family.GetMetric()[0].GetUntyped().GetValue()}
		for _, l := range family.GetMetric()[0].GetLabel() {
			s.Labels = append(s.Labels, Label{l.GetName(), l.GetValue()})
		}
	}
	return s, true
}

func TestWhatRealServersSend(t *testing.T) {
	block := "# HELP a Things.\n# TYPE a gauge\na{x=\"1\"} 3\n"
	for name, c := range map[string]struct {
		body string
		want outcome
	}{
		"block printed twice":   {block + block, outcome{[]string{`a{x="1"} 3`}, 0, 1}},
		"first value wins":      {"a{x=\"1\"} 3\na{x=\"1\"} 7\n", outcome{[]string{`a{x="1"} 3`}, 0, 1}},
		"labels in other order": {"a{x=\"1\",y=\"2\"} 3\na{y=\"2\", x=\"1\",} 7\n", outcome{[]string{`a{x="1",y="2"} 3`}, 0, 1}},
		"split family":          {block + "b 1\n# TYPE a gauge\na{x=\"2\"} 4\n", outcome{Samples: []string{`a{x="1"} 3`, `b{} 1`, `a{x="2"} 4`}}},
		"exemplars":             {"t_total 12 # {id=\"a} b\"} 1 1.8e9\nu{a=\"#\"} 1 1.5 # {} 2\n# EOF\n", outcome{Samples: []string{`t_total{} 12`, `u{a="#"} 1`}}},
		"non-finite":            {"a NaN\nb +Inf\nc inf\nd -nan\ne -inf\n", outcome{Samples: []string{"a{} NaN", "b{} +Inf", "c{} +Inf", "d{} NaN", "e{} -Inf"}}},
		"bad value":             {"list{gpu=\"0\"} not a number\npower{gpu=\"0\"} 310.5\n", outcome{[]string{`power{gpu="0"} 310.5`}, 1, 0}},
		"bad lines":             {"a\na{ 1\n{} 1\na-1 2\na 0x10\na 1_0\na 1 2 3\na{x=\"1\",x=\"2\"} 1\n<html>\nok 1\n", outcome{[]string{"ok{} 1"}, 9, 0}},
		"odd label values":      {`a{x="} 1, {",y="q\"\\\n"} 2` + "\na 1\n", outcome{Samples: []string{`a{x="} 1, {",y="q\"\\\n"} 2`, "a{} 1"}}},
		"le as sent":            {"# TYPE h histogram\nh_bucket{le=\"1.0\"} 1\n", outcome{Samples: []string{`h_bucket{le="1.0"} 1`}}},
		"exact integers":        {"a 16777217\nb 1.32435563e+08\n", outcome{Samples: []string{"a{} 1.6777217e+07", "b{} 1.32435563e+08"}}},
		"sloppy white space":    {"\ufeffa 1 \r\n\r\n  b\t2\r\nc {x=\"1\"}  3", outcome{Samples: []string{"a{} 1", "b{} 2", `c{x="1"} 3`}}},
		"own timestamp":         {"a 1 1700000000000\n", outcome{Samples: []string{"a{} 1"}}},
		"quoted name":           {"{\"a.b\",\"c.d\"=\"é\"} 1\n", outcome{Samples: []string{`a.b{c.d="é"} 1`}}},
	} {
		t.Run(name, func(t *testing.T) {
			cache := NewCache(new(Shared))
			assert.Equal(t, c.want, parse(t, cache, c.body), "first sight")
			assert.Equal(t, c.want, parse(t, cache, c.body), "from the cache")
		})
	}
}

func TestTypeComesFromTYPEAlone(t *testing.T) {
	c := NewCache(new(Shared))
	parse(t, c, `# TYPE t counter
# HELP t One\nTwo \\ three
# TYPE g_count gauge
# TYPE h_total histogram
# TYPE spelled:otherwise counter
late 1
# TYPE late gauge
# TYPE late counter
`)
	help := "One\nTwo \\ three"
	for metric, want := range map[string]Family{
		"t_total":           {"t", "counter", help},
		"t_created":         {"t", "gauge", help},
		"t_count":           {"t_count", "untyped", ""},
		"g_count":           {"g_count", "gauge", ""},
		"h_total_bucket":    {"h_total", "histogram", ""},
		"spelled_otherwise": {"spelled_otherwise", "untyped", ""},
		"late":              {"late", "gauge", ""},
	} {
		assert.Equal(t, want, c.Family(metric), metric)
	}
}

// The generator keeps to what expfmt accepts or refuses on a line of its own.
func TestCacheEqualsExpfmt(t *testing.T) {
	labelValues := []string{"", "0", "é<>&", `a\"b`, `c\\`, `} 1`, `\n`, `x,y=z`, "😀"}
	values := []string{"0", "1", "12", "12.5", "1e+06", "-0", "NaN", "+Inf", "oops", "7 1700000000000", "0.30000000000000004", "007", "12.0", "12.00", "999999999999999.0", "9007199254740993", "1.0e3", ""}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		newSeries := func() string {
			if random.IntN(5) == 0 {
				return pick([]string{"a", "ab", "# HELP a", "a{x=1}"})
			}
			return fmt.Sprintf(`m%d{x="%s",y="%s"}`, random.IntN(4), pick(labelValues), pick(labelValues))
		}
		lines := make([][2]string, 40)
		for i := range lines {
			lines[i] = [2]string{newSeries(), "0"}
		}
		cache := NewCache(new(Shared))
		for range 60 {
			i, j := random.IntN(len(lines)), random.IntN(len(lines))
			lines[i], lines[j] = lines[j], [2]string{newSeries(), "1"}
			var body strings.Builder
			for k := range lines {
				if random.IntN(3) == 0 {
					lines[k][1] = pick(values)
				}
				body.WriteString(lines[k][0] + " " + lines[k][1] + "\n")
			}
			text := body.String()[:body.Len()-random.IntN(2)]
			require.Equal(t, parseWith(expfmtAlone, text), parse(t, cache, text), "seed %d:\n%s", seed, text)
		}
	}
}

func FuzzCacheEqualsPlainParse(f *testing.F) {
	f.Add(`a{x=\"1\"} 3\nb 2`, `a{x=\"1\"} 4\nb 23\n`)
	f.Add(`# b\na 1\nb 2\n`, `# b\na 1.5\nb 2\n`)
	f.Add(`a 1\n`, `a {x=\"1\"} 2\na 1\"\n`)
	f.Add(`a{x=\u00221\u0022} 3\r\n# TYPE a gauge\n`, `a 1\u000ab 2\\n\ud83d`)
	f.Fuzz(func(t *testing.T, first, second string) {
		cache := NewCache(new(Shared))
		for _, escaped := range []string{first, second, first, second, first, second + first} {
			var text string
			err := json.Unmarshal([]byte(`"`+escaped+`"`), &text)
			var body Body
			if !cache.Parse([]byte(escaped), &body) {
				require.True(t, err != nil || strings.Contains(strings.ToLower(escaped), `\u000a`), "refused %q", escaped)
				continue
			}
			require.NoError(t, err)
			require.Equal(t, parseWith(ParseSample, text), outcomeOf(body))
			require.Len(t, text, body.Bytes)
		}
	})
}

func TestChurningLinesAndSeriesDoNotPileUp(t *testing.T) {
	c := NewCache(new(Shared))
	forgotten := 0
	for i := range 5000 {
		var body Body
		require.True(t, c.Parse(fmt.Appendf(nil, `stays 1\nchurns{id=\"%d\"} 2\nbad %d x y\n`, i, i), &body))
		require.Equal(t, outcome{Samples: []string{"stays{} 1", fmt.Sprintf(`churns{id="%d"} 2`, i)}, Bad: 1}, outcomeOf(body))
		forgotten += body.Forgotten
	}
	assert.Less(t, len(c.lines), 1100)
	assert.Less(t, len(c.series.keys), 1100)
	assert.GreaterOrEqual(t, forgotten+len(c.series.keys), 5001)
}

func TestNegativeZeroKeepsItsSign(t *testing.T) {
	s, ok := ParseSample("a -0")
	require.True(t, ok)
	assert.True(t, math.Signbit(s.Value))
}
