package exposition

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fits reports whether the next body would take the fast path.
func fits(t *testing.T, c *Cache, text string) bool {
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	return c.layout != nil && c.layout.parse(quoted[1:len(quoted)-1], new(Body))
}

func TestALayoutGivesWhatAPlainParseDoes(t *testing.T) {
	plain := []string{"0", "1", "12.0", "12.5", "1.5e+06", "-0", "NaN", "+Inf", "0.30000000000000004", "1.7861946270061589e+09"}
	odd := []string{"oops", "", "7 1700000000000", "1\r", `1"`, "2\nnew 3"}
	heads := []string{"# HELP a", "a", `a{x="é\""}`, `a{x="} 1"}`, `{x=1}`, "", "ab"} // some come twice

	fast := 0
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		lines := make([][2]string, 30)
		for i := range lines {
			lines[i] = [2]string{fmt.Sprintf(`m{i="%d"}`, i), pick(plain)}
			if i >= 10 && random.IntN(3) == 0 {
				lines[i][0] = pick(heads)
			}
		}

		cache := NewCache(new(Shared))
		for range 100 {
			for i := range 5 {
				lines[2*i][1] = pick(plain)
			}
			if random.IntN(10) == 0 {
				lines[random.IntN(len(lines))][1] = pick(append(odd, plain...))
			}

			var body strings.Builder
			for _, line := range lines {
				body.WriteString(line[0] + " " + line[1] + "\n")
			}
			text := body.String()
			if random.IntN(30) == 0 {
				text = strings.ToValidUTF8(text[:random.IntN(len(text))], "")
			}

			if fits(t, cache, text) {
				fast++
			}
			require.Equal(t, parseWith(ParseSample, text), parse(t, cache, text), "seed %d:\n%s", seed, text)
		}
	}
	assert.Greater(t, fast, 1000, "of 3000 bodies")
}

func TestUnchangedLinesAreOneStretch(t *testing.T) {
	body := func(second int) string {
		return fmt.Sprintf("# TYPE a gauge\na 1\nb 2\nrises %d\nc 3\nd 4\n", second)
	}
	c := NewCache(new(Shared))
	for second := range 5 {
		parse(t, c, body(second))
	}
	parse(t, c, "") // a failed scrape

	assert.Equal(t, []stretch{{text: `# TYPE a gauge\na 1\nb 2\nrises `, sample: 2}}, c.layout.stretches)
	assert.Equal(t, `\nc 3\nd 4\n`, c.layout.end)
	assert.True(t, fits(t, c, body(1000)))
}

func TestLayoutsAreRareWhereNoneFits(t *testing.T) {
	var pacer layoutPacer
	tries := 0
	for range 100 * (maxLayoutPause + 1) {
		if pacer.isDue() {
			tries++
		}
	}
	assert.InDelta(t, 103, tries, 4, "one in 65, and those before the pause has grown")
}
