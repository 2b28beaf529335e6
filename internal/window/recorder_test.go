package window

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"srtscope/internal/client"
	"srtscope/internal/testkit"
)

type noPackage struct{}

func (noPackage) Offer(*Window) error { return nil }

func recorderIn(logDir, result string) *Recorder {
	return &Recorder{LogDir: logDir, ResultFile: filepath.Join(logDir, result), Zone: time.UTC, Package: noPackage{}}
}

func line(concurrency int) string {
	return fmt.Sprintf(`{"max_concurrency": %d, "duration": 1, "completed": 1}`+"\n", concurrency)
}

// watch records a client that leaves text in its result file.
func watch(t *testing.T, r *Recorder, text string) error {
	require.NoError(t, r.Begin())
	testkit.Write(t, r.ResultFile, text)
	_, err := r.Complete()
	return err
}

// recorded describes each record as "id status concurrency".
func recorded(t *testing.T, logDir string) (list []string) {
	records, warnings, err := ReadRecords(logDir)
	require.NoError(t, err)
	require.Empty(t, warnings)
	for _, record := range records {
		list = append(list, fmt.Sprint(record.ID, " ", record.Status, " ", record.Window(logDir).NamedConcurrency))
	}
	return list
}

func TestACallTakesOnlyTheRunsThatItsClientWrote(t *testing.T) {
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}

	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"written over":           {line(1), line(16), []string{"r completed 16"}},
		"written over the same":  {line(1), line(1), []string{"r completed 1"}},
		"appended":               {line(1), line(1) + line(2), []string{"r completed 2"}},
		"appended twice":         {line(1), line(1) + line(2) + line(4), []string{"r completed 2", "r-2 completed 4"}},
		"after a torn line":      {`{"max_co`, `{"max_co` + line(2), []string{"r completed 2"}},
		"appended in UTF-16":     {utf16(line(1)), utf16(line(1) + line(2)), []string{"r completed 2"}},
		"the same several again": {line(1) + line(2), line(1) + line(2), []string{"r completed 2"}},
	} {
		r := recorderIn(t.TempDir(), "r.json")
		testkit.Write(t, r.ResultFile, c.before)
		require.NoError(t, os.Chtimes(r.ResultFile, time.Time{}, time.Unix(1, 0)))

		require.NoError(t, watch(t, r, c.after), name)
		assert.Equal(t, c.want, recorded(t, r.LogDir), name)
	}
}

func TestAnErrorInAnAppendedRunNamesItsLineInTheFile(t *testing.T) {
	r := recorderIn(t.TempDir(), "r.json")
	testkit.Write(t, r.ResultFile, line(1)+line(2))
	require.ErrorContains(t, watch(t, r, line(1)+line(2)+`{"duration": `), "r.json: line 3: it is cut short")
	assert.Equal(t, []string{"r failed 0"}, recorded(t, r.LogDir))
}

func TestWithoutACommandTheLastRunOfTheConcurrencyCounts(t *testing.T) {
	for flag, want := range map[int]float64{0: 4, 2: 2, 8: 4} {
		r := recorderIn(t.TempDir(), "r.json")
		r.Concurrency = flag
		testkit.Write(t, r.ResultFile, line(1)+line(2)+line(4))

		windows, err := r.Complete()
		require.NoError(t, err)
		require.Len(t, windows, 1)
		assert.Equal(t, want, *windows[0].Result.Concurrency, flag)
		assert.Equal(t, want == 4, windows[0].Bounded(), "only the last run ended when the file was written")
	}
}

func TestAClientThatFailsKeepsItsResult(t *testing.T) {
	r := recorderIn(t.TempDir(), "new/folder/r.json")
	require.NoError(t, r.Begin())
	require.NoError(t, os.WriteFile(r.ResultFile, []byte(`{"duration": 1, "completed": 0, "failed": 9}`), 0o666), "Begin makes the folder")

	windows, err := r.Fail("the client exited with status 1")
	require.NoError(t, err)
	assert.Equal(t, []string{"measurement_window_incomplete", "requests_failed"}, codes(windows[0]))
}

func TestAResultMayLieAmongTheRecords(t *testing.T) {
	r := recorderIn(t.TempDir(), "windows/r.json")
	text := strings.Repeat(" ", 100) + line(2)
	require.NoError(t, watch(t, r, text))

	assert.Equal(t, []string{"r-2 completed 2"}, recorded(t, r.LogDir))
	assert.Equal(t, text, testkit.Read(t, r.ResultFile))
}

func TestRequestsAreStoredAsTheyWereRead(t *testing.T) {
	r := recorderIn(t.TempDir(), "r.json")
	require.NoError(t, r.Begin())
	testkit.Write(t, r.ResultFile, `{"duration": 1, "completed": 1, "total_output_tokens": 3, "start_times": [5.25, null],
		"output_lens": [3, 0], "ttfts": [0.1, 0], "itls": [[0.2, 0.3], []], "errors": ["", "Bad Request"]}`)
	windows, err := r.Complete()
	require.NoError(t, err)

	source := windows[0].Requests
	stored, err := source.ReadStored()
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprint(windows[0].Result.Requests), fmt.Sprint(stored))
	assert.EqualValues(t, client.NoStart, stored[1].StartNS)

	whole := testkit.Read(t, source.Stored)
	for damaged, want := range map[string]string{
		whole[:strings.LastIndex(whole[:len(whole)-1], "\n")+1]: "is cut short: it has 1 of 2 requests",
		strings.Replace(whole, "0.1", "x", 1):                   "line 2 is not a request",
		"":                                                      "line 1 is not its header",
	} {
		testkit.Write(t, source.Stored, damaged)
		_, err := source.ReadStored()
		require.ErrorContains(t, err, want)
	}
}

func TestAPipeInPlaceOfTheStoredRequestsIsRefused(t *testing.T) {
	source := RequestSource{Stored: filepath.Join(t.TempDir(), "r.requests.csv"), Count: 1}
	require.NoError(t, syscall.Mkfifo(source.Stored, 0o666))

	_, err := source.ReadStored()
	require.EqualError(t, err, source.Stored+": it is not a regular file")
}

func TestADamagedRecordIsNamedAndALaterVersionRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, watch(t, recorderIn(dir, "a.json"), line(1)))
	require.NoError(t, watch(t, recorderIn(dir, "b.json"), line(2)))
	path := filepath.Join(dir, "windows", "a.json")
	whole := testkit.Read(t, path)

	testkit.Write(t, path, whole[:len(whole)/2])
	records, warnings, err := ReadRecords(dir)
	require.NoError(t, err)
	assert.Len(t, records, 1)
	assert.Contains(t, fmt.Sprint(warnings), "windows/a.json is damaged")

	testkit.Write(t, path, strings.Replace(whole, `"schema_version": 1`, `"schema_version": 2`, 1))
	_, _, err = ReadRecords(dir)
	assert.ErrorContains(t, err, "a.json has format version 2")
}

func TestRunningRecordsAreInterrupted(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, watch(t, recorderIn(dir, "a.json"), line(1)))
	require.NoError(t, recorderIn(dir, "b.json").Begin())
	assert.Equal(t, []string{"a completed 1", "b running 0"}, recorded(t, dir))

	require.NoError(t, Interrupt(dir, "signal", func(*Record) bool { return true }))
	assert.Equal(t, []string{"a completed 1", "b interrupted 0"}, recorded(t, dir))
}

func TestAnEarlierResultThatIsOnlyWrittenAgainIsStale(t *testing.T) {
	const dated = `{"date": "20260102-030405", "duration": 1}`
	r := recorderIn(t.TempDir(), "r.json")
	testkit.Write(t, r.ResultFile, dated)
	require.NoError(t, os.Chtimes(r.ResultFile, time.Time{}, time.Unix(1, 0)))

	require.ErrorContains(t, watch(t, r, dated), "r.json is from an earlier run")
}

func TestADigestTellsCommandsApartAndKeepsTheirKeys(t *testing.T) {
	digest := Digest([]string{"client", "--key", "secret"}, []string{"A=1", "B=2"})
	assert.Regexp(t, "^[0-9a-f]{16}$", digest)
	assert.Equal(t, digest, Digest([]string{"client", "--key", "secret"}, []string{"B=2", "A=1"}))
	assert.NotEqual(t, digest, Digest([]string{"client", "--key secret"}, []string{"A=1", "B=2"}))
	assert.NotEqual(t, digest, Digest([]string{"client", "--key", "secret"}, []string{"A=1", "B=3"}))
}

func TestAWindowThatEndsWhileItIsJudgedStaysCompleted(t *testing.T) {
	dir := t.TempDir()
	r := recorderIn(dir, "a.json")
	require.NoError(t, r.Begin())

	require.NoError(t, Interrupt(dir, "signal", func(*Record) bool {
		testkit.Write(t, r.ResultFile, line(1))
		_, err := r.Complete()
		return assert.NoError(t, err)
	}))
	assert.Equal(t, []string{"a completed 1"}, recorded(t, dir))
}

func TestACommandIsTheSameUnderAnotherSidecar(t *testing.T) {
	assert.Equal(t, Digest(nil, []string{"A=1", SidecarVariable + "=x"}), Digest(nil, []string{"A=1", SidecarVariable + "=y"}))
	assert.NotEqual(t, Digest(nil, []string{"A=1"}), Digest(nil, []string{"A=2"}))
}
