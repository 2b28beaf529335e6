package capture

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func linesOfAnyLength(random *rand.Rand) (text []byte) {
	for i := range 40 {
		length := random.IntN([]int{3, 300, 3 * readBuffer}[random.IntN(3)])
		text = append(text, bytes.Repeat([]byte{byte('a' + i)}, length)...)
		text = append(text, '\n')
	}
	return append(text, "unended"...)
}

func TestPiecesGiveTheLinesThatASplitDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	asIs := func(r io.Reader) io.Reader { return r }
	ahead := func(r io.Reader) io.Reader {
		frames := unpackAhead(&plainFile{Reader: r})
		t.Cleanup(frames.close)
		require.NoError(t, frames.next())
		return frames
	}

	for _, wrap := range []func(io.Reader) io.Reader{asIs, iotest.HalfReader, iotest.DataErrReader, ahead} {
		text := linesOfAnyLength(random)
		reader := &pieceReader{source: wrap(bytes.NewReader(text))}
		buffer := lineBuffer{limit: len(text)}

		for _, want := range slices.Collect(bytes.Lines(text)) {
			if random.IntN(2) == 0 {
				require.Equal(t, bytes.HasPrefix(want, []byte("un")), reader.startsWith("un"))
			}

			buffer.reset()
			var err error
			for endsLine := false; !endsLine && err == nil; {
				var piece []byte
				piece, endsLine, err = reader.next(buffer.room())
				buffer.add(piece)
			}

			got, fits := buffer.line()
			require.True(t, fits)
			require.True(t, bytes.Equal(want, got), "a line of %d bytes came as %d", len(want), len(got))
			require.Equal(t, string(want) == "unended", err != nil)
		}
	}
}

func TestUnpackingAheadStopsAtItsBoundAndAtClose(t *testing.T) {
	source := strings.NewReader(strings.Repeat("x", 3*aheadPieces*aheadPieceBytes))
	frames := unpackAhead(&plainFile{Reader: source})
	require.NoError(t, frames.next())
	_, err := frames.Read(make([]byte, 1))
	require.NoError(t, err)

	frames.close()
	require.Equal(t, 2*aheadPieces*aheadPieceBytes, source.Len())
}
