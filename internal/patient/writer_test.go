package patient

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStalledLogCostsOneWaitAndKeepsItsTextUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		log := NewWriter(pipe)
		start := time.Now()
		filler := strings.Repeat("x", maxBacklog)
		for _, text := range []string{"one ", "two ", filler, "lost"} {
			fmt.Fprint(log, text)
		}
		assert.Equal(t, writePatience, time.Since(start))

		go func() {
			log.Flush(time.Minute)
			fmt.Fprint(log, " three")
			pipe.Close()
		}()
		text, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.Equal(t, "one two FILLER three", strings.Replace(string(text), filler, "FILLER", 1))
	})
}
