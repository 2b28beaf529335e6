package capture

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/exposition"
	"srtscope/internal/testkit"
)

func readValues(t *testing.T, dir string) (values []float64, corrupt int64) {
	d, err := Open(dir)
	require.NoError(t, err)
	r := d.NewReader(Options{})
	values = []float64{}
	require.NoError(t, r.Scan(t.Context(), func(s *Scrape) error {
		values = append(values, s.Values...)
		return nil
	}))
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

func FuzzSplitRecord(f *testing.F) {
	f.Add(strings.TrimSpace(line(1)))
	f.Add(`{"text": "a 1", "endpoint_url": "u", "timestamp_ns": 1, "role": "x"}`)
	f.Add(`{"endpoint_url":"u","timestamp_ns":1,"text":"a 1\n","TEXT":"-"}`)
	f.Add(`{"endpoint_url":"u","timestamp_ns":1,"x":{"text":"a 1\n"},"te\u0078t":"-"}`)
	f.Add(`{"endpoint_url":"u","timestamp_ns":1,"text":"a 1\\n"}`)
	f.Fuzz(func(t *testing.T, line string) {
		fast, start, end, ok := splitRecord([]byte(line))
		if !ok || !exposition.NewCache().Parse([]byte(line[start:end]), new(exposition.Body)) {
			return // the plain way takes over
		}
		require.NoError(t, json.Unmarshal([]byte(`"`+line[start:end]+`"`), fast.Text))
		plain, ok := decodeRecord([]byte(line))
		require.True(t, ok)
		require.Equal(t, plain, fast)
	})
}
