package exposition

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// seriesByExpfmt returns "" unless expfmt reads text as one series.
func seriesByExpfmt(text string) string {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text + " 0\n"))
	if err != nil {
		return ""
	}
	for name, family := range families {
		metric := family.GetMetric()[0]
		if metric.TimestampMs != nil { // "a-1" was read as a name and a value
			return ""
		}
		var labels Labels
		for _, l := range metric.GetLabel() {
			labels = append(labels, Label{l.GetName(), l.GetValue()})
		}
		return show(name, labels, 0)
	}
	return ""
}

func requireSeriesEqualsExpfmt(t *testing.T, text string) {
	got := ""
	if name, labels, ok := parseSeries(text); ok {
		got = show(name, labels, 0)
	}
	if want := seriesByExpfmt(text); got != want {
		require.Equal(t, want, got, "%q", text)
	}
}

func TestEveryShortSeriesEqualsExpfmt(t *testing.T) {
	parts := []string{"{", "}", ",", " ", "a", `"b"`, `="1"`, `c="2"`}
	var extend func(text string, more int)
	extend = func(text string, more int) {
		requireSeriesEqualsExpfmt(t, text)
		for _, part := range parts {
			if more > 0 {
				extend(text+part, more-1)
			}
		}
	}
	extend("{", 4)
	extend("m{", 4)
}

func FuzzSeriesEqualsExpfmt(f *testing.F) {
	for _, seed := range []string{
		`a:b`, `a-1`, `1a`, `"a b"`, `a"b c"{d"e"="f"}`, `""`, `a{""="1"}`, `a{b:c="1"}`, `a{__name__="b"}`, `{"__name__"}`,
		`a {x = "\n\\\"" ,	y="é",}`, `a{x="\t"}`, "a{x=\"\xff\"}", `{x="1","a.b",y="2"}`, `a{x="1",y="2","x"="3"}`, `a{x="1"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "\n") {
			requireSeriesEqualsExpfmt(t, text)
		}
	})
}

func TestCostIsLinearInTheLabelsOfALine(t *testing.T) {
	allocated := func(labels int) float64 {
		var line strings.Builder
		for i := range labels {
			fmt.Fprintf(&line, `\"label.%d\"=\"v\",`, i)
		}
		escaped := []byte("m{" + line.String() + `} 1\n`)

		var body Body
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.True(t, NewCache(new(Shared)).Parse(escaped, &body))
		runtime.ReadMemStats(&after)

		require.Len(t, body.Keys[0].Labels(), labels)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	assert.Less(t, allocated(8000)/allocated(1000), 2*8.0)
}
