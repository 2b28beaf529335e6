package processor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDamageToOneFrameCostsOneWindow(t *testing.T) {
	t.Parallel()
	lines := slices.Collect(strings.Lines(every(60, bodies{"agg-0": fiftyTokens})))
	var packed bytes.Buffer
	var starts []int
	for fiveSeconds := range slices.Chunk(lines, 5) {
		starts = append(starts, packed.Len())
		w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
		require.NoError(t, err)
		for _, line := range fiveSeconds {
			fmt.Fprint(w, line)
			require.NoError(t, w.Flush())
		}
		require.NoError(t, w.Close())
	}

	// The frame of seconds 25 to 29 lies in the second window.
	const zeros = 40
	for at := starts[5]; at+zeros < starts[6]; at += zeros {
		damaged := bytes.Clone(packed.Bytes())
		clear(damaged[at : at+zeros])
		p := process(t, withThreeWindows(t, files{"raw_prometheus.jsonl.zst": string(damaged)}))

		reasons := p.metricsReasons()
		assert.Empty(t, reasons[0]+reasons[2], at)
		assert.NotEmpty(t, reasons[1], at)
		assert.Equal(t, "500 500", shown(p.Windows[0].ServerOutputTokens, p.Windows[2].ServerOutputTokens), at)
		assert.Contains(t, p.warnings(), "raw_prometheus.jsonl.zst", at)
	}
}
