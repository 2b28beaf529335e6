package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSize(t *testing.T) {
	for text, want := range map[string]Size{"0": 0, "4096": 4096, "500MB": 500e6, "1.5GiB": 3 << 29, "2 k": 2048} {
		var s Size
		require.NoError(t, s.Set(text), text)
		assert.Equal(t, want, s, text)
	}
	for _, text := range []string{"", "-1", "1ib", "lots", "1e30", "NaN"} {
		require.Error(t, new(Size).Set(text), text)
	}
	assert.Equal(t, "1.5GiB", Size(3<<29).String())
}
