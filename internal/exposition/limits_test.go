package exposition

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParsingEndsWithTheSeriesThatIsRefused(t *testing.T) {
	c := NewCache(new(Shared))
	asked := 0
	c.Admit = func() bool {
		asked++
		return asked <= 2
	}

	assert.Equal(t, []string{"a{} 1", "b{} 2"}, parse(t, c, "a 1\nb 2\n").Samples)

	var body Body
	require.True(t, c.Parse([]byte(`a 1\nc 3\nb 2\nd 4\n`), &body))
	assert.Equal(t, []float64{1, 3}, body.Values)
	assert.Equal(t, 3, asked)
}

func TestALineWithoutAValueIsNoSeries(t *testing.T) {
	var body Body
	require.True(t, NewCache(new(Shared)).Parse([]byte(`a{x=\"1\"} oops\nb 1\n`), &body))
	assert.Equal(t, []Key{"b"}, body.Keys)
}

func TestCountLines(t *testing.T) {
	assert.Equal(t, map[string]int{"a": 2, "b": 1}, CountLines([]byte(`# TYPE a gauge\na{x=\"1\"} 1\n\nb 2\na 3`)))
}

func TestLongBadLinesAreCountedAndNotKept(t *testing.T) {
	const lineBytes = 1 << 20
	shared := new(Shared)
	c := NewCache(shared)
	for i := range maxWholeLineBytes/lineBytes + 2 {
		var body Body
		require.True(t, c.Parse(fmt.Appendf(nil, `%d%s 1\n`, i, strings.Repeat("-", lineBytes)), &body))
		assert.Equal(t, 1, body.Bad)
	}
	assert.Len(t, c.lines, maxWholeLineBytes/lineBytes-1)
	assert.Empty(t, shared.heads)
}

func TestDeclarationsWithoutSeriesDoNotPileUp(t *testing.T) {
	text := []byte(`# TYPE a counter\na 1\n`)
	for i := range spareFamilies + 10 {
		text = fmt.Appendf(text, `# TYPE m%d gauge\n`, i)
	}

	c := NewCache(new(Shared))
	require.True(t, c.Parse(text, new(Body)))
	assert.Len(t, c.families, 1+spareFamilies)
	assert.Equal(t, "counter", c.Family("a").Type)
}
