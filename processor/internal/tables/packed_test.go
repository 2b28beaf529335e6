package tables

import (
	"testing"
	"testing/quick"

	"github.com/stretchr/testify/require"
)

// quick fills every field, so one that the layout lacks fails here.
func TestPackedSeriesKeepEveryField(t *testing.T) {
	same := func(list packedSeries) packedSeries { return append(packedSeries{}, list...) }
	throughBytes := func(list packedSeries) (back packedSeries) {
		data, err := list.GobEncode()
		require.NoError(t, err)
		require.NoError(t, back.GobDecode(data))
		return back
	}
	require.NoError(t, quick.CheckEqual(same, throughBytes, nil))
}
