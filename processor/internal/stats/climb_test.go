package stats

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
)

// nextReading mostly climbs or stays, as a counter does, and now and then does what else a series can.
func nextReading(random *rand.Rand, last float64) float64 {
	if math.IsNaN(last) || math.IsInf(last, 0) {
		last = 0
	}
	rare := []float64{0, last / 3, last - 1, -5, math.NaN(), math.Inf(1)}
	if kind := random.IntN(80); kind < len(rare) {
		return rare[kind]
	}
	return last + float64(random.IntN(3)*random.IntN(50))
}

// randomScrapes are those of two endpoints, which miss some scrapes and some series.
func randomScrapes(random *rand.Rand) []*capture.Scrape {
	const seriesEach = 6
	endpoints := []*capture.Endpoint{{Index: 0}, {Index: 1}}
	readings := make([]float64, len(endpoints)*seriesEach)

	lists := []*capture.SeriesList{{}, {}}

	var scrapes []*capture.Scrape
	for ns := int64(1e9); ns < 60e9; ns += 1e8 * (1 + random.Int64N(9)) {
		s := &capture.Scrape{Endpoint: endpoints[random.IntN(2)], TimestampNS: ns, Superseded: random.IntN(40) == 0}
		s.Covered = s.Superseded
		var ids []int32
		for i := range seriesEach {
			id := s.Endpoint.Index*seriesEach + i
			readings[id] = nextReading(random, readings[id])
			if random.IntN(30) > 0 {
				ids = append(ids, int32(id))
				s.Values = append(s.Values, readings[id])
			}
		}
		if !slices.Equal(ids, lists[s.Endpoint.Index].IDs) {
			lists[s.Endpoint.Index] = &capture.SeriesList{IDs: ids, Metrics: make([]capture.Metric, len(ids))}
		}
		s.List = lists[s.Endpoint.Index]
		scrapes = append(scrapes, s)
	}
	return scrapes
}

// follow returns the series of every group, and how many readings took the fast path. That path also has all its pages in a file.
func follow(t *testing.T, windows []*window.Window, scrapes []*capture.Scrape, plainOnly bool) (all []SeriesInWindow, fast int) {
	store := paged.NewStore(nil)
	if !plainOnly {
		scratch, err := os.Create(filepath.Join(t.TempDir(), "scratch"))
		require.NoError(t, err)
		defer scratch.Close()
		store = paged.NewStore(scratch)
	}
	series := NewSeries(window.NewIndex(windows), store)
	series.plainOnly = plainOnly

	for i, s := range scrapes {
		series.Add(s, i%37 == 0)
		for place, c := range series.endpoint(s.Endpoint).climbs.each {
			if !math.IsNaN(c.last) && series.states.At(s.List.IDs[place]).lastNS < s.TimestampNS {
				fast++
			}
		}
		if i%10 == 0 {
			require.NoError(t, store.Trim(0))
		}
	}

	series.Finish()
	for _, entry := range series.All() {
		all = append(all, *entry)
	}
	return all, fast
}

func TestAClimbGivesWhatItsStepsWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))

	for trial := range 200 {
		var windows []*window.Window
		for i := range 3 { // they may overlap, and the last may outlast the capture
			from := 20*float64(i) + float64(random.IntN(100))/10
			w := window.New(i + 1)
			w.WindowID = new(strconv.Itoa(i))
			w.SetBounds(window.Span{From: from, To: from + 8 + float64(random.IntN(150))/10}, "", float64(random.IntN(3))/2)
			windows = append(windows, w)
		}
		scrapes := randomScrapes(random)

		want, _ := follow(t, windows, scrapes, true)
		got, fast := follow(t, windows, scrapes, false)

		require.Positive(t, fast, "trial %d", trial)
		require.Len(t, got, len(want), "trial %d", trial)
		for i := range want {
			requireSameButForRounding(t, want[i], got[i], trial)
		}
	}
}

func requireSameButForRounding(t *testing.T, want, got SeriesInWindow, trial int) {
	require.InDelta(t, want.Increase.Inside, got.Increase.Inside, 1e-6, "trial %d", trial)
	require.InDelta(t, want.Increase.Sure, got.Increase.Sure, 1e-6, "trial %d", trial)
	require.InDelta(t, want.Mean.Sum, got.Mean.Sum, 1e-6, "trial %d", trial)
	require.InDelta(t, want.Mean.Weight, got.Mean.Weight, 1e-9, "trial %d", trial)

	got.Increase.Inside = want.Increase.Inside
	got.Increase.Sure = want.Increase.Sure
	got.Mean = want.Mean
	require.Equal(t, want, got, "trial %d", trial)
}

func TestAPageThatIsLostDuringAClimbIsOnlyAnError(t *testing.T) {
	scratch, err := os.Create(filepath.Join(t.TempDir(), "scratch"))
	require.NoError(t, err)
	store := paged.NewStore(scratch)
	series := NewSeries(window.NewIndex(nestedWindows(1)), store)
	addRisingScrapes(series, 1, 5)

	require.NoError(t, store.Trim(0))
	require.NoError(t, scratch.Close())
	series.Finish()

	require.ErrorContains(t, store.Err(), "reading the scratch file back")
}
