//go:build integration

package tests

import (
	"fmt"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIntegrationATimelineZoomsByMouseKeysAndTouch(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	page := reportOn(t, release("logs", "outage")).page()
	const chart, other = "#decode-running", "#gpu-power"
	length := func() float64 {
		own, others := b.chart(chart), b.chart(other)
		assert.Equal(t, []float64{own.From, own.To}, []float64{others.From, others.To}, "all show the same time")
		return own.To - own.From
	}

	b.open(page, laptop)
	whole := length()
	area := b.reveal(chart+" .u-over", 0)
	x, y := area.middle()
	b.drag(x, x+5, y)
	assert.Equal(t, whole, length(), "a click that slips is no drag")
	b.drag(x, x+area.Width/4, y)
	assert.InEpsilon(t, whole/4, length(), 0.02)

	b.press("0", "+")
	assert.InEpsilon(t, whole/2, length(), 1e-6)
	b.press("-")
	assert.InEpsilon(t, whole, length(), 1e-6)

	b.open(page, phone)
	area = b.reveal(chart+" .u-over", 0)
	x, y = area.middle()
	b.touch(y, []float64{x - 30, x + 30}, []float64{x - 60, x + 60})
	assert.InEpsilon(t, whole/2, length(), 0.05)
	b.touch(y, []float64{x}, []float64{x - area.Width/2 + 1})
	assert.InEpsilon(t, whole/4, length(), 0.05)
	assert.Empty(t, probe[[]string](b, "spilled"))
}

func TestIntegrationReadoutsAreWholeAndOfOneWorker(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(reportOn(t, release("logs", "outage")).page(), phone)

	probe[any](b, "focus", "#decode-kv .u-over")
	b.press("ArrowRight")
	assert.Regexp(t, `^\d\d:\d\d:\d\d\.\d UTC, [\d.]+ s into c=32\ndecode-0: [\d.]+ · decode-1: unknown$`, b.chart("#decode-kv").Readout)
	assert.Contains(t, b.chart("#gpu-power").Readout, "(decode-0): ")
	b.press("ArrowDown")
	assert.Contains(t, b.chart("#gpu-power").Readout, "(decode-1): ")
	assert.Empty(t, probe[[]string](b, "spilled"))
}

func TestIntegrationEveryPointOfACurveCanBeReadAndSaved(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	r := reportOn(t, release("logs", "healthy"))
	b.open(r.page(), laptop)

	var want []string
	for _, w := range r.Windows {
		want = append(want, fmt.Sprintf("%s (1 repeat): %.6g output tokens/s; %.6g J per output token", w.Name, *w.OutputTokensPerS, *w.JoulesPerOutputToken))
	}

	const curve = "#curve-energy"
	area := b.reveal(curve+" .u-over", 0)
	var byKeys []string
	probe[any](b, "focus", curve+" .u-over")
	for range want {
		b.press("ArrowRight")
		first, _, _ := strings.Cut(b.chart(curve).Readout, "\n")
		byKeys = append(byKeys, first)
	}
	assert.ElementsMatch(t, want, byKeys)

	for i, point := range b.chart(curve).Points {
		b.mouse("mouseMoved", area.X+point[1], area.Y+point[2])
		assert.Contains(t, b.chart(curve).Readout, byKeys[i])
	}

	picture, err := png.DecodeConfig(strings.NewReader(b.download(curve+" .save", ".png")))
	require.NoError(t, err)
	assert.Greater(t, float64(picture.Width), area.Width)
	assert.Greater(t, float64(picture.Height), area.Height)
}
