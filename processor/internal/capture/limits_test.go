package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func seriesOf(metric string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `%s{i=\"%d\"} 1\n`, metric, i)
	}
	return text.String()
}

func TestTheLimitOnSeriesEndsParsingAtTheSameRecordOnAnyCores(t *testing.T) {
	const limit = 100
	lines := recordAt(0, "first", seriesOf("small", 60))
	for e := range 20 {
		lines += recordAt(0, fmt.Sprint(e), seriesOf("next", 50)+seriesOf("huge", 500))
	}
	d := files{plainName: lines}.open(t, 0)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 8} {
		runtime.GOMAXPROCS(cores)
		r := d.NewReader(Options{MaxSeries: limit})
		err := r.Scan(t.Context(), func(*Scrape) error { return nil })

		require.ErrorContains(t, err, `more than 100 series, most of them in "huge" (500), "small" (60), "next" (50): raise --max-series`)
		assert.LessOrEqual(t, r.SeriesCount(), 60+limit+1, "a record that is parsed ahead of the first may use up the limit")
	}
}

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestTheLimitOnSeriesHoldsAcrossEndpoints(t *testing.T) {
	const limit = 1000
	allocated := func(endpoints int) int {
		var lines strings.Builder
		for e := range endpoints {
			lines.WriteString(recordAt(0, fmt.Sprint(e), seriesOf(fmt.Sprint("m", e), limit)))
		}
		d := files{plainName: lines.String()}.open(t, 0)
		return allocatedBy(func() { require.ErrorContains(t, scan(t, d, Options{MaxSeries: limit}).err, "--max-series") })
	}
	assert.Less(t, allocated(40), 4*allocated(2))
}

func TestEndpointsWithoutSeriesHaveALimit(t *testing.T) {
	var lines strings.Builder
	for e := range maxEndpoints(1) + 1 {
		lines.WriteString(recordAt(0, fmt.Sprint(e), ""))
	}
	o := scan(t, files{plainName: lines.String()}.open(t, 0), Options{MaxSeries: 1})
	require.ErrorContains(t, o.err, "more than 10000 endpoints: raise --max-series")
}

func TestAnEndlessLineTakesNoMoreThanTheLimit(t *testing.T) {
	const limit = 1 << 20
	for name, pack := range packers {
		fs := files{name: strings.Repeat(pack(t, strings.Repeat("x", limit)), 32)}
		allocated := allocatedBy(func() {
			d := fs.open(t, limit)
			require.ErrorContains(t, d.WhyEmpty(), "raise --max-line")
			require.ErrorContains(t, scan(t, d, Options{}).err, "raise --max-line")
		})
		assert.Less(t, allocated, 4*limit, name)
	}
}

func TestACompressedFileIsGivenUpInAnEndlessLine(t *testing.T) {
	const limit, skipped = 1000, 100_000
	d := files{gzipName: gzipped(t, strings.Repeat("x", 10*skipped))}.open(t, limit)
	lines, err := openLines(d.segments[0], limit, nil)
	require.NoError(t, err)
	defer lines.close()
	lines.maxSkipped = skipped

	require.NoError(t, lines.read(t.Context()))
	require.ErrorIs(t, lines.stopped, errEndlessLine)
	assert.LessOrEqual(t, lines.offset, int64(limit+skipped+readBuffer))
}

func TestALineOfJustTheLimitIsRead(t *testing.T) {
	long := recordAt(0, "u", `a 0\n#`+strings.Repeat("x", 3*readBuffer))
	fs := files{plainName: long + steady(1, 2)}
	assert.Equal(t, span(0, 2), scan(t, fs.open(t, len(long)), Options{}).values)

	o := scan(t, fs.open(t, len(long)-1), Options{})
	assert.Equal(t, span(1, 2), o.values)
	assert.EqualValues(t, 1, o.leftOut)
	assert.Contains(t, o.warnings, "it is line 1: raise --max-line")
}

// withWindow returns a frame of one record that asks for a window of 2 to the power of log.
func withWindow(log byte) files {
	text := steady(0, 0)
	return files{zstdName: "\x28\xb5\x2f\xfd\x00" + string([]byte{(log - 10) << 3, byte(len(text)<<3) | lastBlockBit, byte(len(text) >> 5), 0}) + text}
}

func TestAZstdWindowOverTheLimitIsRefused(t *testing.T) {
	allocated := allocatedBy(func() {
		require.ErrorContains(t, withWindow(28).open(t, 1<<20).WhyEmpty(), fmt.Sprintf("window of %d bytes, so raise --max-line", 1<<28))
		require.ErrorContains(t, withWindow(30).open(t, 0).WhyEmpty(), "unpack it with zstd -d --long=31")
	})
	assert.Less(t, allocated, 1<<28/100)
}

func TestALongZstdWindowIsReadByDefault(t *testing.T) {
	assert.Equal(t, []float64{0}, withWindow(28).read(t).values)
}

func TestAHugeCaptureFileIsNotRead(t *testing.T) {
	dir := files{"capture.json": ""}.open(t, 0).Path
	require.NoError(t, os.Truncate(filepath.Join(dir, "capture.json"), maxCaptureFileBytes+1))

	d, err := Open(t.Context(), dir, 0)
	require.NoError(t, err)
	assert.Contains(t, d.Warnings[0], "no plan takes over")
}
