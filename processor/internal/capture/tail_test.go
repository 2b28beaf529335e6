package capture

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

// fromTheEnd returns the whole lines of a file, in its order.
func fromTheEnd(t *testing.T, content, compression string) (lines []string) {
	tail := NewTail(io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), compression, "}")
	for {
		line, whole, err := tail.Previous()
		if errors.Is(err, io.EOF) {
			slices.Reverse(lines)
			return lines
		}
		require.NoError(t, err)
		if whole {
			lines = append(lines, string(line))
		}
	}
}

func TestATailGivesTheLinesWhereverPiecesEnd(t *testing.T) {
	t.Parallel()
	var want []string
	for _, size := range []int{1, tailChunk - 1, 100, 3 * tailChunk, tailChunk, 50} {
		want = append(want, strings.Repeat("ab", size)[:size-1]+"}")
	}
	text := strings.Join(want, "\r\n\n") + "\n" + "torn"
	assert.Equal(t, want, fromTheEnd(t, text, ""))
	assert.Equal(t, want, fromTheEnd(t, gzipped(t, text), schema.Gzip))

	var packed string
	for piece := range slices.Chunk([]byte(text), 50_000) {
		packed += zstded(t, string(piece))
	}
	assert.Equal(t, want, fromTheEnd(t, packed, schema.Zstd))
}

func TestATailSplicesNoLineAcrossDamage(t *testing.T) {
	t.Parallel()
	head, _, _ := strings.Cut(steady(10, 10), `0\n`)
	const rest = `7\n"}`
	for _, damage := range []string{"garbage", withWrongChecksum(framed(t, steady(11, 16)))} {
		packed := framed(t, steady(9, 9)+head) + damage + zstded(t, rest+"\n"+steady(18, 18))
		assert.Equal(t, strings.Split(steady(9, 9)+rest+"\n"+strings.TrimSpace(steady(18, 18)), "\n"), fromTheEnd(t, packed, schema.Zstd))
	}
}

func TestATailTakesAMagicNumberByChanceForData(t *testing.T) {
	t.Parallel()
	text := "first}\n" + zstdMagic + "\x04\x50 by chance}\nlast}\n"
	packed := uncheckedHeader + rawBlock(text, len(text))
	assert.Equal(t, strings.Split(strings.TrimSpace(text), "\n"), fromTheEnd(t, packed, schema.Zstd))
}
