package warn

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRepeatsFoldIntoACount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := New(slog.New(slog.NewTextHandler(&out, nil)))
		for range 90 {
			log.Warnf("down")
			time.Sleep(time.Second)
		}
		log.Warnf("other")
		assert.Equal(t, 3, strings.Count(out.String(), "\n"))
		assert.Contains(t, out.String(), "down (61 times)")
		assert.Equal(t, []string{"down (90 times)", "other"}, log.All())
	})
}

func TestKindsAreBounded(t *testing.T) {
	log := New(slog.New(slog.DiscardHandler))
	for i := range 2 * maxKinds {
		log.Warnf("%d", i)
	}
	assert.Len(t, log.All(), maxKinds+1)
}
