package status

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

func TestATornLastLineIsNeverRead(t *testing.T) {
	t.Parallel()
	whole := steady(0, 9, worker(0))
	last := line(worker(0), 10, counted(999_999), "")
	packed := framed(t, whole+last, 4)
	cuts := map[string][]string{}
	for cut := 1; cut < len(last)-1; cut += 3 {
		cuts[rawName] = append(cuts[rawName], whole+last[:cut])
	}
	for cut := len(framed(t, whole, 4)); cut < len(packed); cut++ {
		cuts[rawName+".zst"] = append(cuts[rawName+".zst"], packed[:cut])
	}

	for name, contents := range cuts {
		for _, content := range contents {
			s := files{name: content}.at(t, 10)
			require.Equal(t, []string{healthy}, told(s), "%s of %d bytes", name, len(content))
			require.Equal(t, 1.0, *s.Targets[0].LastAnswerAgeS)
			require.Empty(t, s.Warnings)
		}
	}
}

func TestSmallFilesInOnePieceAreRead(t *testing.T) {
	t.Parallel()
	text := steady(0, 100, worker(0))
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	fmt.Fprint(w, text)
	require.NoError(t, w.Close())

	for name, content := range map[string]string{rawName + ".gz": gzipped.String(), rawName + ".zst": framed(t, text, 1000)} {
		assert.Equal(t, []string{healthy}, told(files{name: content}.at(t, 100)), name)
	}
}

func TestAFrameThatFailsGivesNoFigure(t *testing.T) {
	t.Parallel()
	sound := steady(0, 9, worker(0))
	wrong := line(worker(0), 10, counted(999), "") + line(worker(0), 11, counted(9999), "")
	last := steady(12, 12, worker(0))
	packed := []byte(framed(t, sound+wrong+last, 2))
	packed[len(packed)-len(framed(t, last, 2))-1]++ // the checksum before the last frame

	s := files{rawName + ".zst": string(packed)}.at(t, 12)
	assert.Equal(t, []string{healthy}, told(s))
	assert.Contains(t, strings.Join(s.Warnings, "\n"), "cannot be unpacked")
}

func TestAnswersThatCannotBeUnpackedLeaveATargetUnknown(t *testing.T) {
	t.Parallel()
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	frame := func(first, last int) []byte { return encoder.EncodeAll([]byte(steady(first, last, worker(0))), nil) }

	wrongChecksum := frame(50, 100)
	wrongChecksum[len(wrongChecksum)-1]++

	// The header of zstd --long=28, and the records in one raw block.
	text := steady(90, 100, worker(0))
	blockHeader := binary.LittleEndian.AppendUint32(nil, uint32(len(text)<<3|1))[:3]
	longWindow := "\x28\xb5\x2f\xfd\x00\x90" + string(blockHeader) + text

	for _, last := range []string{string(wrongChecksum), longWindow} {
		for _, before := range []string{"", string(frame(0, 49))} {
			s := files{"capture.json": stopped(sidecarOf(0, worker(0)), 100), rawName + ".zst": before + last}.at(t, 200)
			assert.Equal(t, []string{unknown}, told(s))
			assert.Contains(t, strings.Join(s.Warnings, "\n"), "cannot be unpacked")
		}
	}
}

// writeAfterHole writes a file that has noise at its start, and its content at an offset.
func writeAfterHole(t *testing.T, path string, hole int64, content string) {
	noise := make([]byte, 1<<16)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, noise, 0o666))

	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteAt([]byte(content), hole)
	require.NoError(t, err)
	require.NoError(t, file.Close())
}

func measured(t *testing.T, dir string, second float64) (*schema.Status, int64) {
	l := &look{dir: dir, nowNS: ns(second), seekSkims: maxSeekSkims}
	s, err := l.status(t.Context())
	require.NoError(t, err)
	return s, l.bytesRead
}

func TestWhatIsReadDoesNotGrowWithTheRun(t *testing.T) {
	t.Parallel()
	const last = 9999
	for _, name := range []string{rawName, rawName + ".zst"} {
		var read []int64
		for first, hole := range map[int]int64{7000: 10e6, 4000: 10e9} {
			// One target has been down from the start.
			records := steady(first, last, worker(0))
			if name != rawName {
				records = framed(t, records, 50)
			}
			dir := files{"capture.json": sidecarOf(0, worker(0), worker(1))}.write(t)
			writeAfterHole(t, filepath.Join(dir, name), hole, records)
			writeAfterHole(t, filepath.Join(dir, errorsName), hole, failing(first, last, worker(1), "HTTP 503"))
			writeAfterHole(t, filepath.Join(dir, samplesName), hole, samples(first, last, "node0"))

			s, bytesRead := measured(t, dir, last)
			assert.Equal(t, []string{healthy, down}, told(s))
			assert.Equal(t, 500.0+600+2*last, *s.TotalGPUPowerW)
			assert.Empty(t, s.Warnings)
			read = append(read, bytesRead)
		}
		assert.Equal(t, read[0], read[1], name)
		assert.Less(t, read[0], int64(2<<20), name)
	}
}

func TestAFewRecordsAfterAHoleOrJunkAreEnough(t *testing.T) {
	t.Parallel()
	records := steady(0, 4, worker(0))
	for _, junk := range []string{"", strings.Repeat("x", 4<<20) + "\n", strings.Repeat("\n", 4<<20), strings.Repeat("{}\n", 1<<20)} {
		dir := t.TempDir()
		writeAfterHole(t, filepath.Join(dir, rawName), 10e9, junk+records)

		s, bytesRead := measured(t, dir, 4)
		assert.Equal(t, []string{healthy}, told(s))
		assert.Less(t, bytesRead, int64(2<<20))
	}
}

func TestALargeFileInOnePieceGivesAStateAndNoFigures(t *testing.T) {
	t.Parallel()
	for _, name := range []string{rawName + ".zst", rawName + ".gz"} {
		dir := files{
			"capture.json": stopped(sidecarOf(0, worker(0), worker(1)), 100),
			errorsName:     failing(3, 3, worker(0), "HTTP 503") + failing(0, 100, worker(1), "HTTP 503"),
		}.write(t)
		writeAfterHole(t, filepath.Join(dir, name), 10e9, "its end")

		s, bytesRead := measured(t, dir, 200)
		assert.Equal(t, "finished", s.State)
		assert.Equal(t, []string{unknown, down}, told(s))
		assert.Contains(t, strings.Join(s.Warnings, "\n"), name+" gives no figures, since it is compressed in one piece")
		assert.Less(t, bytesRead, int64(17<<20))
	}
}

func TestBodiesLargerThanAReadAreWhole(t *testing.T) {
	t.Parallel()
	var lines string
	for second := range 4 {
		lines += line(worker(0), float64(second), strings.Repeat("# a comment\n", 200_000)+counted(float64(50*second)), "")
	}
	for name, content := range map[string]string{rawName: lines + lines[:len(lines)/5], rawName + ".zst": framed(t, lines, 1)} {
		assert.Equal(t, []string{healthy}, told(files{name: content}.at(t, 3)), name)
	}
}
