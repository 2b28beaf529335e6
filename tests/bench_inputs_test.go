//go:build bench

package tests

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const rawName = "raw_prometheus.jsonl"

func writeFile(b *testing.B, path string, fill func(*bufio.Writer)) {
	file, err := os.Create(path)
	require.NoError(b, err)
	out := bufio.NewWriterSize(file, 1<<20)
	fill(out)
	require.NoError(b, errors.Join(out.Flush(), file.Sync(), file.Close()))
}

// generate returns a log directory of synthetic bodies.
func generate(b *testing.B, s shape) string {
	dir := b.TempDir()
	workers := make([]*synthetic, s.workers)
	for n := range workers {
		workers[n] = newSynthetic(s, n)
	}

	var body, line []byte
	writeFile(b, filepath.Join(dir, rawName), func(out *bufio.Writer) {
		for second := range s.seconds {
			for n, worker := range workers {
				r := schema.NewRecord(schema.Target{URL: fmt.Sprintf("http://simulated:%d/metrics", n), Role: "decode", Worker: fmt.Sprint("decode-", n)})
				r.TimestampNS = int64(powerkit.Epoch+second)*1e9 + worker.random.Int64N(3e7)
				body = worker.next(body[:0])
				line = r.AppendLine(line[:0], body)
				_, _ = out.Write(line) // Flush gives the error
			}
		}
	})

	for _, w := range evenWindows(s.windows, s.seconds) {
		w.Write(b, dir)
	}
	return dir
}

// reference returns a log directory with the capture that the headline figures are about, and ten windows.
// That is the user's if there is one, else the corpus's gencapture gives it, else it is synthetic.
func reference(b *testing.B, restless bool) string {
	own := os.Getenv("SRT_BENCH_CAPTURE")
	corpus := os.Getenv("SRT_CORPUS")

	dir := b.TempDir()
	switch {
	case own != "" && !restless:
		fmt.Println("\nThe capture is that of", own)
		require.NoError(b, os.Symlink(filepath.Join(own, rawName), filepath.Join(dir, rawName)))
	case corpus != "":
		fmt.Println("\nThe capture is gencapture's")
		body := filepath.Join(corpus, "real", "vllm", "inferencex-minimax-mtp.prom")
		command := exec.Command("go", "run", filepath.Join(corpus, "tools", "gencapture.go"), "-body", body, fmt.Sprint("-restless=", restless))
		writeFile(b, filepath.Join(dir, rawName), func(out *bufio.Writer) {
			command.Stdout = out
			require.NoError(b, command.Run())
		})
	default:
		fmt.Println("\nThe capture is synthetic")
		dir = generate(b, shape{workers: 8, engines: 4, seconds: 720, restless: restless})
	}

	addTenWindows(b, dir, dir)
	return dir
}

var timestampKey = regexp.MustCompile(`"timestamp_ns": ?(\d+)`)

// span returns the times of a capture's first and last record.
func span(b *testing.B, dir string) (firstNS, lastNS int64) {
	for line := range lines(b, dir) {
		lastNS = testkit.Decode[int64](b, string(timestampKey.FindSubmatch(line)[1]))
		if firstNS == 0 {
			firstNS = lastNS
		}
	}
	return firstNS, lastNS
}

// addTenWindows gives a log directory windows over the whole capture of another, or of itself.
func addTenWindows(b *testing.B, dir, captureDir string) {
	firstNS, lastNS := span(b, captureDir)
	shiftS := float64(firstNS/1e9 - powerkit.Epoch)
	for _, w := range evenWindows(10, int((lastNS-firstNS)/1e9)+1) {
		w.From += shiftS
		w.To += shiftS
		w.Write(b, dir)
	}
}

func evenWindows(count, seconds int) (windows []powerkit.Window) {
	for i := range count {
		length := float64(seconds-2) / float64(count)
		windows = append(windows, powerkit.Window{Concurrency: i + 1, From: 1 + float64(i)*length, To: 1 + float64(i+1)*length})
	}
	return windows
}

func lines(b *testing.B, dir string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, err := os.Open(filepath.Join(dir, rawName))
		require.NoError(b, err)
		defer file.Close()
		scanner := bufio.NewScanner(file)
		scanner.Buffer(make([]byte, 1<<20), 1<<28)
		for scanner.Scan() && yield(scanner.Bytes()) { //nolint:revive // the condition does the work
		}
		require.NoError(b, scanner.Err())
	}
}

// tenTimes returns a log directory whose capture repeats the one in dir, later each time.
func tenTimes(b *testing.B, dir string) string {
	firstNS, lastNS := span(b, dir)
	long := b.TempDir()
	writeFile(b, filepath.Join(long, rawName), func(out *bufio.Writer) {
		for repeat := range int64(10) {
			for line := range lines(b, dir) {
				at := timestampKey.FindSubmatchIndex(line)
				ns := testkit.Decode[int64](b, string(line[at[2]:at[3]])) + repeat*(lastNS-firstNS+1e9)
				fmt.Fprintf(out, "%s%d%s\n", line[:at[2]], ns, line[at[3]:])
			}
		}
	})

	addTenWindows(b, long, long)
	return long
}

// packedByZstd returns the log directory as the program zstd leaves it: one frame.
func packedByZstd(b *testing.B, dir string) string {
	packed := b.TempDir()
	run(b, "zstd", "--quiet", "--force", filepath.Join(dir, rawName), "-o", filepath.Join(packed, rawName+".zst"))
	addTenWindows(b, packed, dir)
	return packed
}

// packedAsTheSidecar returns it as --compress writes it: flushed after each record, in frames of 32.
func packedAsTheSidecar(b *testing.B, dir string) string {
	packed := b.TempDir()
	writeFile(b, filepath.Join(packed, rawName+".zst"), func(out *bufio.Writer) {
		encoder, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(2<<20), zstd.WithEncoderConcurrency(1))
		require.NoError(b, err)

		records := 0
		for line := range lines(b, dir) {
			_, err := fmt.Fprintf(encoder, "%s\n", line)
			require.NoError(b, errors.Join(err, encoder.Flush()))

			records++
			if records%32 == 0 {
				require.NoError(b, encoder.Close())
				encoder.Reset(out)
			}
		}
		require.NoError(b, encoder.Close())
	})

	addTenWindows(b, packed, dir)
	return packed
}
