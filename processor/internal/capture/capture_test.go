package capture

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"srtscope/internal/exposition"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

func readValues(t *testing.T, dir string) (values []float64, corrupt int64) {
	d, err := Open(t.Context(), dir, 0)
	require.NoError(t, err)
	r := d.NewReader(Options{})
	values = []float64{}
	require.NoError(t, r.Scan(t.Context(), func(s *Scrape) error {
		values = append(values, s.Values...)
		return nil
	}))
	require.Empty(t, d.Damaged(schema.StreamMetrics, math.MinInt64, math.MaxInt64), "a file that ends early is trusted")
	corrupt, _ = r.Losses()
	return values, corrupt
}

func line(i int) string {
	return fmt.Sprintf(`{"timestamp_ns":%d,"endpoint_url":"u","text":"a{x=\"}\"} %d\n"}`+"\n", i, i)
}

func TestACaptureCutAtAnyByteKeepsEveryWholeRecord(t *testing.T) {
	whole, size, dir := line(0)+line(1)+line(2), len(line(0)), t.TempDir()
	for cut := range len(whole) + 1 {
		testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), whole[:cut])
		values, corrupt := readValues(t, dir)
		require.Equal(t, []float64{0, 1, 2}[:(cut+1)/size], values, "cut at %d", cut) // the newline may be missing
		require.Equal(t, cut%size != 0 && cut%size != size-1, corrupt == 1, "cut at %d", cut)
	}
}

func TestCompressedSegmentsCutAtAnyByte(t *testing.T) {
	type flusher interface {
		io.WriteCloser
		Flush() error
	}
	var zstdData, gzipData bytes.Buffer
	zstdWriter, err := zstd.NewWriter(&zstdData)
	require.NoError(t, err)
	for ending, c := range map[string]struct {
		data   *bytes.Buffer
		writer flusher
	}{".zst": {&zstdData, zstdWriter}, ".gz": {&gzipData, gzip.NewWriter(&gzipData)}} {
		var flushed []int
		for i := range 3 {
			fmt.Fprint(c.writer, line(i))
			require.NoError(t, c.writer.Flush())
			flushed = append(flushed, c.data.Len())
		}
		require.NoError(t, c.writer.Close())
		dir := t.TempDir()
		for cut := range c.data.Len() + 1 {
			testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"+ending), c.data.String()[:cut])
			values, _ := readValues(t, dir)
			whole, _ := slices.BinarySearch(flushed, cut+1)
			require.GreaterOrEqual(t, len(values), whole, "%s cut at %d", ending, cut)
			require.Equal(t, []float64{0, 1, 2}[:len(values)], values)
		}
		testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), line(0)+line(1)+line(2))
		values, _ := readValues(t, dir)
		require.Equal(t, []float64{0, 1, 2}, values, "a compressed copy beside the original counts once")
	}
}

func FuzzSplitRecord(f *testing.F) {
	f.Add(strings.TrimSpace(line(1)))
	f.Add(`{"text": "a 1", "endpoint_url": "u", "timestamp_ns": 1, "role": "x"}`)
	f.Add(`{"endpoint_url":"u","timestamp_ns":1,"text":"a 1\n","TEXT":"-"}`)
	f.Add(`{"endpoint_url":"u","timestamp_ns":1,"x":{"text":"a 1\n"},"te\u0078t":"-"}`)
	f.Add(`{"endpoint_url":"u","timestamp_ns":1,"text":"a 1\\n"}`)
	f.Fuzz(func(t *testing.T, line string) {
		fast, start, end, ok := splitRecord([]byte(line))
		if !ok || !exposition.NewCache(new(exposition.Shared)).Parse([]byte(line[start:end]), new(exposition.Body)) {
			return // the plain way takes over
		}
		require.NoError(t, json.Unmarshal([]byte(`"`+line[start:end]+`"`), fast.Text))
		plain, ok := decodeRecord([]byte(line))
		require.True(t, ok)
		require.Equal(t, plain, fast)
	})
}
