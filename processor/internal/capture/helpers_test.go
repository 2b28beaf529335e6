package capture

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

const (
	plainName = "raw_prometheus.jsonl"
	gzipName  = plainName + ".gz"
	zstdName  = plainName + ".zst"
)

func ns(second float64) int64 { return 1_800_000_000e9 + int64(second*1e9) }

// recordAt is a scrape of an endpoint at a second.
func recordAt(second float64, endpoint, escapedText string) string {
	return fmt.Sprintf(`{"timestamp_ns":%d,"endpoint_url":%q,"text":"%s"}`+"\n", ns(second), endpoint, escapedText)
}

// numbered returns a scrape for each second, whose one value counts from first.
func numbered(first int, seconds ...float64) (lines string) {
	for i, second := range seconds {
		lines += recordAt(second, "u", fmt.Sprintf(`a %d\n`, first+i))
	}
	return lines
}

// span lists the whole numbers from first to last.
func span(first, last int) (numbers []float64) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, float64(n))
	}
	return numbers
}

// steady returns a scrape for each second from first to last, whose value is that second.
func steady(first, last int) string { return numbered(first, span(first, last)...) }

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	require.NoError(t, w.Close())
	return packed.String()
}

func zstded(t *testing.T, text string) string {
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<16))
	require.NoError(t, err)
	fmt.Fprint(w, text)
	require.NoError(t, w.Close())
	return packed.String()
}

var packers = map[string]func(*testing.T, string) string{gzipName: gzipped, zstdName: zstded}

func flipped(data string, at int) string {
	changed := []byte(data)
	changed[at] ^= 0x10
	return string(changed)
}

// withWrongChecksum changes the end of a frame, where both formats have something to check it by.
func withWrongChecksum(packed string) string { return flipped(packed, len(packed)-1) }

// files is the content of a log directory, by name.
type files map[string]string

func (fs files) open(t *testing.T, maxLine int) *Dir {
	dir := t.TempDir()
	for name, content := range fs {
		testkit.Write(t, filepath.Join(dir, name), content)
	}
	d, err := Open(t.Context(), dir, maxLine)
	require.NoError(t, err)
	return d
}

// outcome is what a pass gave.
type outcome struct {
	*Dir
	values   []float64 // of the scrapes that count
	leftOut  int64
	warnings string
	err      error
}

func scan(t *testing.T, d *Dir, opts Options) outcome {
	o := outcome{Dir: d}
	r := d.NewReader(opts)
	o.err = r.Scan(t.Context(), func(s *Scrape) error {
		if !s.Superseded {
			o.values = append(o.values, s.Values...)
		}
		return nil
	})

	leftOut, warnings := r.Losses()
	o.leftOut = leftOut
	o.warnings = strings.Join(append(warnings, d.Warnings...), "\n")
	return o
}

func (fs files) read(t *testing.T) outcome {
	o := scan(t, fs.open(t, 0), Options{})
	require.NoError(t, o.err)
	return o
}
