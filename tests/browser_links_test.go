//go:build integration

package tests

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

type evidenceLink struct {
	Window  int
	Subject string
}

func TestIntegrationEveryLinkOfAFindingLandsOnItsChart(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	screens := []screen{laptop, phone}

	landings := map[string]int{} // by the kind of chart
	for i, logs := range append(testkit.Glob(t, release("logs"), "*"), testkit.Root("testdata", "sweep")) {
		r := reportOn(t, logs)
		b.open(r.page(), screens[i%2])
		assert.Empty(t, probe[[]string](b, "spilled"), logs)

		links := probe[[]evidenceLink](b, "links")
		assertFindingsHaveLinks(t, r, links)
		for nth, link := range links {
			b.click(".claims .evidence", nth)
			landings[assertLanded(b, r, link)]++
		}
	}
	assert.ElementsMatch(t, []string{"timeline", "curve", "bars", "requests", "window"}, slices.Collect(maps.Keys(landings)))
	t.Log(landings)
}

func assertFindingsHaveLinks(t *testing.T, r reported, links []evidenceLink) {
	for _, finding := range r.Findings {
		leadsThere := func(link evidenceLink) bool {
			inWindow := finding.WindowID == nil || (link.Window >= 0 && assert.ObjectsAreEqual(finding.WindowID, r.Windows[link.Window].WindowID))
			namesIt := link.Subject != "" && strings.Contains(finding.Message, link.Subject)
			return inWindow && (finding.Worker == nil || namesIt)
		}
		assert.True(t, slices.ContainsFunc(links, leadsThere), "%s: %s", r.Name, finding.Message)
	}
}

// assertLanded returns the kind of what the link led to.
func assertLanded(b *browser, r reported, link evidenceLink) string {
	t := b.t
	target := b.chart(":target")
	where := fmt.Sprintf("%s: %s, %+v", r.Name, target.ID, link)
	require.True(t, target.InSight, where)

	kind, _, _ := strings.Cut(target.ID, "-")
	if kind == "window" {
		assert.Nil(t, r.Windows[link.Window].StartNS, "only a window that never ran has no chart: %s", where)
		return kind
	}

	assert.Greater(t, target.Ink, 20.0, where)
	switch kind {
	case "curve":
		assert.True(t, strings.HasPrefix(target.Readout, *r.Windows[link.Window].PointID+" ("), "%s: %s", where, target.Readout)
	case "bars", "requests":
		assert.Equal(t, link.Window, target.Window, where)
	default:
		assertTimelineShows(b, r, link, target, where)
		return "timeline"
	}
	return kind
}

func assertTimelineShows(b *browser, r reported, link evidenceLink, target chartState, where string) {
	t := b.t
	for _, label := range target.Front {
		assert.Contains(t, label, link.Subject, where)
	}
	if link.Window < 0 || r.Windows[link.Window].EndNS == nil {
		return
	}

	// It has the window, and to either side at most a tenth of it or a scrape, which the run's ends may shift to the other.
	w := r.Windows[link.Window]
	startUnix := probe[float64](b, "startUnix")
	fromS, toS := float64(*w.StartNS)/1e9-startUnix, float64(*w.EndNS)/1e9-startUnix
	const roundingS = 0.003
	assert.LessOrEqual(t, target.From, fromS+roundingS, where)
	assert.GreaterOrEqual(t, target.To, toS-roundingS, where)
	assert.LessOrEqual(t, target.To-target.From, toS-fromS+2*max(1, (toS-fromS)/10)+roundingS, where)
}
