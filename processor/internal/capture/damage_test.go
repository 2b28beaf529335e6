package capture

import (
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

func (o outcome) damaged(from, to float64) string {
	return o.Damaged(schema.StreamMetrics, ns(from), ns(to))
}

func TestAFailedChecksumPutsItsFrameAloneInDoubt(t *testing.T) {
	for name, pack := range packers {
		o := files{name: pack(t, steady(0, 9)) + withWrongChecksum(pack(t, steady(10, 19))) + pack(t, steady(20, 29))}.read(t)

		assert.Equal(t, span(0, 29), o.values, name)
		assert.Equal(t, name+" fails its checksum, so any value in lines 11 to 20 may be wrong: "+
			"copy the file again from its source, or run the load again", o.warnings)

		assert.Empty(t, o.damaged(0, 9), name)
		assert.Equal(t, name+" fails its checksum", o.damaged(0, 9.1), "the scrape of second 10 brackets it")
		assert.NotEmpty(t, o.damaged(19.9, 29), name)
		assert.Empty(t, o.damaged(20, 29), name)
		assert.Empty(t, o.Damaged(schema.StreamGPU, ns(0), ns(29)))
	}
}

func TestALineInTwoFramesIsInDoubtIfEitherFails(t *testing.T) {
	text := steady(0, 9)
	cut := len(steady(0, 4)) + 10 // inside the line of second 5
	for name, pack := range packers {
		o := files{name: withWrongChecksum(pack(t, text[:cut])) + pack(t, text[cut:])}.read(t)
		assert.Equal(t, span(0, 9), o.values)
		assert.Contains(t, o.warnings, "lines 1 to 6")

		o = files{name: pack(t, text[:cut]) + withWrongChecksum(pack(t, text[cut:]))}.read(t)
		assert.Contains(t, o.warnings, "lines 6 to 10")
	}
}

func TestNoChangedByteGivesAWrongValueThatIsTrusted(t *testing.T) {
	for name, pack := range packers {
		packed := pack(t, steady(0, 19))
		for at := range len(packed) {
			o := scan(t, files{name: flipped(packed, at)}.open(t, 0), Options{})
			if o.err != nil || slices.Equal(span(0, 19), o.values) {
				continue
			}
			require.NotEmpty(t, o.warnings, "%s, byte %d", name, at)
			if !slices.Equal(span(0, len(o.values)-1), o.values) {
				require.Regexp(t, "fails its checksum|corrupt compressed data", o.warnings, "%s, byte %d", name, at)
			}
		}
	}
}

func TestCorruptDataPutsWhatCameBeforeItInDoubt(t *testing.T) {
	const invalidBlock = "\xff\xff\xff\xff"
	text := steady(0, 9)
	size := string([]byte{byte(len(text)), byte(len(text) >> 8), ^byte(len(text)), ^byte(len(text) >> 8)})
	rawHeader := string([]byte{byte(len(text) << 3), byte(len(text) >> 5), 0})

	for name, packed := range map[string]string{
		gzipName: gzipped(t, "")[:10] + "\x00" + size + text + invalidBlock,
		zstdName: "\x28\xb5\x2f\xfd\x00\x50" + rawHeader + text + invalidBlock,
	} {
		o := files{name: packed}.read(t)
		assert.Equal(t, span(0, 9), o.values, name)
		assert.Contains(t, o.damaged(2, 3), name+" has corrupt compressed data")
		assert.Contains(t, o.warnings, "cannot be read beyond its damage")
		assert.NotContains(t, o.warnings, "breaks off")

		o = files{name: strings.TrimSuffix(packed, invalidBlock)}.read(t)
		assert.Empty(t, o.damaged(0, 9), "a stream that only ends early is trusted")
		assert.Contains(t, o.warnings, "breaks off at line 11")
	}
}

func TestWhatLiesBetweenOrAfterSoundFramesSpoilsNone(t *testing.T) {
	const skippable = "\x50\x2a\x4d\x18\x02\x00\x00\x00ab"
	o := files{zstdName: skippable + zstded(t, steady(0, 4)) + skippable + zstded(t, steady(5, 9))}.read(t)
	assert.Equal(t, span(0, 9), o.values)
	assert.Empty(t, o.warnings)

	for name, pack := range packers {
		o := files{name: pack(t, steady(0, 9)) + strings.Repeat("\x00", 100)}.read(t)
		assert.Equal(t, span(0, 9), o.values)
		assert.Empty(t, o.damaged(0, 9))
		assert.Contains(t, o.warnings, "cannot be read from line 11 on")
	}
}

func TestDamageToRecordsThatDoNotCountSpoilsNothing(t *testing.T) {
	o := files{plainName: steady(0, 20), "raw_prometheus.2.jsonl.gz": withWrongChecksum(gzipped(t, steady(5, 9)))}.read(t)
	assert.Empty(t, o.damaged(0, 20))
	assert.Contains(t, o.warnings, "fails its checksum")
}

func TestOfCopiesTheSoundestIsRead(t *testing.T) {
	whole, short := steady(0, 29), steady(0, 9)
	runID := files{plainName: whole}.read(t).RunID

	for want, fs := range map[string]files{
		"jsonl.gz is a copy of raw_prometheus.jsonl, and was left out": {plainName: whole, gzipName: gzipped(t, whole)},
		"jsonl is a partial copy of raw_prometheus.jsonl.gz, and was left out: it has 10 sound records, and the other has 30": {
			plainName: short + whole[len(short):][:20], gzipName: gzipped(t, whole),
		},
		"jsonl.zst is a partial copy of raw_prometheus.jsonl,": {plainName: whole, zstdName: zstded(t, short)},
		"jsonl.gz is a partial copy of raw_prometheus.jsonl,":  {plainName: whole, gzipName: gzipped(t, whole)[:200]},
		"jsonl.gz is a partial copy of raw_prometheus.jsonl.zst": {
			plainName: steady(0, 0), gzipName: gzipped(t, short), zstdName: zstded(t, whole),
		},
		"it has 29 sound records":         {plainName: whole[5:], zstdName: zstded(t, whole)},
		"jsonl holds no whole record":     {plainName: "", gzipName: gzipped(t, whole)},
		"jsonl.zst holds no whole record": {plainName: whole, zstdName: zstded(t, whole[:20])},
		"jsonl.gz is a copy of raw_prometheus.jsonl.zst that fails its checksum, and was left out: it has 0 sound records of 30": {
			gzipName: withWrongChecksum(gzipped(t, strings.ReplaceAll(whole, "a ", "b "))), zstdName: zstded(t, whole),
		},
	} {
		o := fs.read(t)
		assert.Contains(t, o.warnings, want)
		assert.Equal(t, span(0, 29), o.values, want)
		assert.Equal(t, runID, o.RunID, want)
		assert.Len(t, o.segments, 1, want)
		assert.Empty(t, o.damaged(0, 29), want)
	}
}

func TestOfCopiesThatDifferTheCheckedOneIsRead(t *testing.T) {
	whole := steady(0, 29)
	for name, pack := range packers {
		o := files{plainName: strings.Replace(whole, "a 17", "a 97", 1), name: pack(t, whole)}.read(t)
		assert.Equal(t, span(0, 29), o.values, name)
		assert.Contains(t, o.warnings, plainName+" is a copy of "+name+" in which some records differ")
	}
}

func TestACopyWithoutAChecksumIsNoBetterThanAPlainOne(t *testing.T) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false))
	require.NoError(t, err)
	wrong := encoder.EncodeAll([]byte(strings.Replace(steady(0, 29), "a 17", "a 97", 1)), nil)

	assert.Equal(t, span(0, 29), files{plainName: steady(0, 29), zstdName: string(wrong)}.read(t).values)
}

func TestWhatWasUnpackedFromAFailedFileIsInDoubtToo(t *testing.T) {
	for name, pack := range packers {
		failed := withWrongChecksum(pack(t, steady(0, 19)))
		for _, last := range []int{9, 19} {
			o := files{plainName: steady(0, last), name: failed}.read(t)
			assert.Equal(t, name+" fails its checksum", o.damaged(2, 3))
			assert.Contains(t, o.warnings, plainName+" has only what "+name+" unpacks to")
		}

		o := files{plainName: steady(0, 20), name: failed}.read(t)
		assert.Empty(t, o.damaged(2, 3), "a longer file is the original")
	}
}

func TestAFileWithOneLineOfAWrongVersionCostsThatLine(t *testing.T) {
	stray := withVersion(steady(20, 20), "7")
	for _, name := range []string{"scrape_errors.jsonl", "raw_prometheus.2.jsonl"} {
		o := files{plainName: steady(0, 9), name: stray}.read(t)
		assert.Equal(t, span(0, 9), o.values)
		assert.Contains(t, o.warnings, name+": 1 line of a later schema_version")
	}

	var refusal *schema.VersionError
	require.ErrorAs(t, scan(t, files{plainName: stray}.open(t, 0), Options{}).err, &refusal)
}

func TestFilesOfDifferentScrapersAreNoCopies(t *testing.T) {
	other := strings.ReplaceAll(steady(0, 4), `"u"`, `"v"`)
	o := files{plainName: steady(0, 4), zstdName: zstded(t, other)}.read(t)
	assert.Len(t, o.values, 10)
	assert.Empty(t, o.warnings)
}

func withVersion(lines, version string) string {
	return strings.ReplaceAll(lines, `{"timestamp_ns"`, `{"schema_version":`+version+`,"timestamp_ns"`)
}

func TestALineWithAWrongVersionCostsThatLine(t *testing.T) {
	for version, told := range map[string]string{"9": "later schema_version", "-1": "corrupt", `"one"`: "corrupt", "1e99": "corrupt"} {
		for _, at := range []int{0, 1, 5, 9} {
			o := files{plainName: steady(0, at-1) + withVersion(steady(at, at), version) + steady(at+1, 9)}.read(t)
			assert.Equal(t, slices.Delete(span(0, 9), at, at+1), o.values, version)
			assert.EqualValues(t, 1, o.leftOut)
			assert.Contains(t, o.warnings, told)
		}
	}
}

func TestAFileOfALaterVersionIsRefusedByItsStart(t *testing.T) {
	otherForm := strings.Repeat(`{"schema_version":2,"timestamp_ns":"noon"}`+"\n", 2)
	for _, later := range []string{withVersion(steady(0, 1), "2"), withVersion(steady(0, 999), "2"), otherForm} {
		d := files{plainName: steady(0, 9), "raw_prometheus.2.jsonl": later}.open(t, 0)
		assert.LessOrEqual(t, d.segments[1].losses.lastLine, laterVersionLines)

		o := scan(t, d, Options{})
		var refusal *schema.VersionError
		require.ErrorAs(t, o.err, &refusal)
		assert.Contains(t, refusal.File, "raw_prometheus.2.jsonl")
		assert.Empty(t, o.values)
	}
}
