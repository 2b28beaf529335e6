package capture

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// flushed returns a frame as the sidecar writes it, with a block for each line: as a kill would leave it, and whole.
func flushed(t *testing.T, text string) (killed, whole string) {
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<17))
	require.NoError(t, err)
	for line := range strings.Lines(text) {
		fmt.Fprint(w, line)
		require.NoError(t, w.Flush())
	}
	killed = packed.String()
	require.NoError(t, w.Close())
	return killed, packed.String()
}

func framed(t *testing.T, text string) string {
	_, whole := flushed(t, text)
	return whole
}

func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
	return string(data)
}

func overwritten(data string, at int, with string) string {
	return data[:at] + with + data[at+len(with):]
}

// rawBlock stores text as it is, under a header that claims a size.
func rawBlock(text string, size int) string {
	return string([]byte{byte(size << 3), byte(size >> 5), byte(size >> 13)}) + text
}

// uncheckedHeader begins a frame without a checksum, and lastBlock ends it.
const (
	uncheckedHeader = zstdMagic + "\x00\x50"
	lastBlock       = "\x01\x00\x00"
)

func TestNoChangedByteCostsMoreThanItsFrame(t *testing.T) {
	t.Parallel()
	before, middle, after := framed(t, steady(0, 9)), framed(t, steady(10, 14)), framed(t, steady(15, 24))
	for at := range len(middle) {
		o := files{zstdName: before + flipped(middle, at) + after}.read(t)

		require.GreaterOrEqual(t, len(o.values), 20, "byte %d", at)
		require.Equal(t, span(0, 9), o.values[:10], "byte %d", at)
		require.Equal(t, span(15, 24), o.values[len(o.values)-10:], "byte %d", at)
		require.Empty(t, o.damaged(0, 8)+o.damaged(15, 24), "byte %d", at)
		require.NotContains(t, o.warnings, "go back", "byte %d", at)
		if !slices.Equal(span(0, 24), o.values) {
			require.Contains(t, o.warnings, zstdName, "byte %d", at)
		}
	}
}

func TestAnOverwrittenDiskBlockCostsTheFramesThatItTouches(t *testing.T) {
	t.Parallel()
	const frames, perFrame, block = 8, 5, 4096
	for name, pack := range map[string]func(*testing.T, string) string{zstdName: framed, gzipName: gzipped} {
		var packed string
		var ends []int
		for f := range frames {
			var text string
			for second := f * perFrame; second < (f+1)*perFrame; second++ {
				text += recordAt(float64(second), "u", fmt.Sprintf(`a %d\n# %x\n`, second, noise(byte(second), 1000)))
			}
			packed += pack(t, text)
			ends = append(ends, len(packed))
		}

		for at := 0; at+block < ends[frames-3]; at += block {
			for _, with := range []string{strings.Repeat("\x00", block), noise(99, block)} {
				o := files{name: overwritten(packed, at, with)}.read(t)

				firstSound, _ := slices.BinarySearch(ends, at+block)
				firstSound++
				want := span(firstSound*perFrame, frames*perFrame-1)
				require.GreaterOrEqual(t, len(o.values), len(want), "%s at %d", name, at)
				assert.Equal(t, want, o.values[len(o.values)-len(want):], "%s at %d", name, at)
				assert.Empty(t, o.damaged(want[0], frames*perFrame))
				assert.Contains(t, o.warnings, name)
			}
		}
	}
}

func TestReadingResumesAfterWhatIsNoFrame(t *testing.T) {
	t.Parallel()
	for name, pack := range packers {
		first, second := pack(t, steady(0, 9)), pack(t, steady(10, 19))
		for _, garbage := range []string{"x", strings.Repeat("\x00", 3*readBuffer), noise(1, 5*readBuffer), first[1:]} {
			o := files{name: first + garbage + second}.read(t)
			assert.Equal(t, span(0, 19), o.values, name)
			assert.Empty(t, o.damaged(0, 19))
			assert.Regexp(t, "^"+name+` cannot be unpacked at line 11 \(.*\): the records from there to its next sound frame are lost`, o.warnings)

			assert.Equal(t, span(10, 19), files{name: garbage + second}.read(t).values, "at the file's start")
		}
	}
}

func TestAFrameHeaderThatAsksForTooMuchCostsItsFrame(t *testing.T) {
	t.Parallel()
	o := files{zstdName: withWindow(30)[zstdName] + framed(t, steady(1, 9))}.read(t)
	assert.Equal(t, span(1, 9), o.values)
	assert.Contains(t, o.warnings, "needs a window of")
}

func TestAWrongSizeSwallowsNoLaterFrame(t *testing.T) {
	t.Parallel()
	later := framed(t, steady(10, 19)) + framed(t, steady(20, 29))
	for _, size := range []int{len(steady(5, 9)) + 1, len(steady(5, 9)) + len(later)/2, maxBlockBytes, maxBlockBytes + 1} {
		wrong := uncheckedHeader + rawBlock(steady(0, 4), len(steady(0, 4))) + rawBlock(steady(5, 9), size)
		o := files{zstdName: wrong + later}.read(t)

		assert.Equal(t, append(span(0, 4), span(10, 29)...), o.values, size)
		assert.NotEmpty(t, o.damaged(0, 4))
		assert.Empty(t, o.damaged(10, 29))
		assert.NotContains(t, o.warnings, "breaks off")
	}

	const endlessSkippable = "\x50\x2a\x4d\x18\xff\xff\xff\x7f"
	assert.Equal(t, span(10, 29), files{zstdName: endlessSkippable + later}.read(t).values)
}

func TestAKilledStreamBeforeAnotherIsTrusted(t *testing.T) {
	t.Parallel()
	killed, _ := flushed(t, steady(0, 9))
	o := files{zstdName: killed + framed(t, steady(10, 19))}.read(t)

	assert.Equal(t, span(0, 19), o.values)
	assert.Empty(t, o.damaged(0, 19))
	assert.Equal(t, zstdName+" breaks off at line 11, where another stream begins; what follows was read", o.warnings)
}

func TestNoLineIsSplicedAcrossDamage(t *testing.T) {
	t.Parallel()
	// Joined, the halves would be a sound record with the value 17.
	head, _, _ := strings.Cut(steady(10, 10), `0\n`)
	tail := `7\n"}` + "\n"
	killed, whole := flushed(t, steady(0, 9)+head)

	for _, before := range []string{killed, whole + "garbage"} {
		o := files{zstdName: before + zstded(t, tail+steady(18, 19))}.read(t)
		assert.Equal(t, append(span(0, 9), 18, 19), o.values)
		assert.EqualValues(t, 2, o.leftOut)
	}
}

func TestAMagicNumberInsideAFrameIsData(t *testing.T) {
	t.Parallel()
	for _, chance := range []string{zstdMagic, zstdMagic + noise(2, 100), uncheckedHeader + rawBlock(noise(3, 50), 50)} {
		text := steady(0, 4) + chance + "\n" + steady(5, 9)
		o := files{zstdName: uncheckedHeader + rawBlock(text, len(text)) + lastBlock}.read(t)
		assert.Equal(t, span(0, 9), o.values)
		assert.Empty(t, o.damaged(0, 9))
	}
}

func TestAFailedFrameCarriesNoDamageToOtherTimesOrTargets(t *testing.T) {
	t.Parallel()
	for what, wrong := range map[string]string{
		"ahead":          numbered(10, span(1010, 1014)...),
		"among the next": numbered(10, span(20, 24)...),
		"back":           numbered(10, span(2, 6)...),
		"another URL":    strings.ReplaceAll(steady(10, 14), `"u"`, `"v"`),
	} {
		o := files{zstdName: framed(t, steady(0, 9)) + withWrongChecksum(framed(t, wrong)) + framed(t, steady(15, 29))}.read(t)
		assert.Equal(t, append(span(0, 9), span(15, 29)...), o.values, what)
		assert.Empty(t, o.damaged(0, 9)+o.damaged(15, 29), what)
		assert.NotContains(t, o.warnings, "go back", what)
	}
}

func TestAFileFullOfMagicNumbersIsLookedAtOnce(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{zstdMagic, uncheckedHeader + rawBlock("", maxBlockBytes)} {
		hostile := strings.Repeat(unit, 50_000)
		sign := zstdSign(usualWindow)
		unpack := sign.unpack
		examined := 0
		sign.unpack = func(packed []byte) []byte {
			examined += len(packed)
			return unpack(packed)
		}
		require.ErrorIs(t, newPackedFile(strings.NewReader(hostile), sign, readBuffer).skipToStart(1<<40), io.EOF)
		assert.LessOrEqual(t, examined, len(hostile))

		assert.Equal(t, span(0, 9), files{zstdName: hostile + framed(t, steady(0, 9))}.read(t).values)
	}
}

func TestManyFramesTakeNoWindowEach(t *testing.T) {
	const frames, window = 200, 1 << 17
	var packed strings.Builder
	for i := range frames {
		packed.WriteString(framed(t, steady(5*i, 5*i+4)))
	}
	allocated := func(content string) int {
		d := files{zstdName: content}.open(t, 0)
		return allocatedBy(func() { require.Len(t, scan(t, d, Options{}).values, 5*frames) })
	}
	assert.Less(t, allocated(packed.String())-allocated(framed(t, steady(0, 5*frames-1))), frames*window/4)
}
