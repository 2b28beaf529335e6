package tables

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

func TestWritingTheSeriesEndsWhenItIsCancelled(t *testing.T) {
	parser := capture.NewParser(func(string) bool { return true })
	line, ok := capture.DecodeLine([]byte(`{"timestamp_ns":1,"endpoint_url":"http://simulated/metrics","text":"a 1\n"}`))
	require.True(t, ok)
	require.NotNil(t, parser.Parse(&line))

	out, err := NewOutput(t.TempDir(), "run")
	require.NoError(t, err)
	defer out.Discard()
	table, err := NewTable[schema.SeriesRow](out, schema.SeriesTable)
	require.NoError(t, err)

	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(interrupted)
	require.ErrorIs(t, writeSeries(ctx, table, "run", parser.Catalog), interrupted)
}
