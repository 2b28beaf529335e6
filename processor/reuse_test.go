package processor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// smallRun has a capture, and a window of 10 s with 500 output tokens.
func smallRun(t *testing.T) string {
	dir := raw(every(15, bodies{"agg-0": steady})).write(t)
	powerkit.Window{Concurrency: 4, From: 2, To: 12}.Write(t, dir)
	return dir
}

// processInPlace writes into processed/, with a tag by which its tables can be told from fresh ones.
func processInPlace(t *testing.T, in Input) string {
	in.Tags = map[string]string{"stored": "yes"}
	_, err := Process(t.Context(), in, filepath.Join(in.Dir, schema.ProcessedDir))
	require.NoError(t, err)
	return in.Dir
}

// editKeepingTime changes a file as `cp -a` of an older one does.
func editKeepingTime(t *testing.T, path, old, replacement string) {
	text := testkit.Read(t, path)
	require.Contains(t, text, old)
	testkit.Write(t, path, strings.Replace(text, old, replacement, 1))
	testkit.Age(t, path, time.Hour)
}

// current returns the throughputs of a directory as it is now, whether its own tables gave them, and the warnings.
func current(t *testing.T, dir string) (throughputs string, reused bool, warnings string) {
	r, told, err := currentRun(t.Context(), dir)
	require.NoError(t, err)

	var values []*float64
	for _, w := range r.Windows {
		values = append(values, w.ClientOutputTokensPerS)
	}
	return shown(values...), r.Summary.Tags["stored"] == "yes", strings.Join(told, "\n")
}

func TestTablesAreStaleWhateverTheTimeOfTheFileThatChanged(t *testing.T) {
	t.Parallel()
	original := processInPlace(t, Input{Dir: smallRun(t)})
	remove := func(t *testing.T, path string) { require.NoError(t, os.Remove(path)) }
	add := func(t *testing.T, path string) { testkit.Age(t, testkit.Write(t, path, "{}"), time.Hour) }

	for name, change := range map[string]func(t *testing.T, path string){
		"results/c4.json":                            func(t *testing.T, path string) { editKeepingTime(t, path, ":500", ":450") },
		"raw_prometheus.jsonl":                       func(t *testing.T, path string) { editKeepingTime(t, path, "agg-0", "agg-1") },
		"power/windows/c4.json":                      remove,
		"raw_prometheus.2.jsonl":                     add,
		"capture.json":                               add,
		"windows/later.json":                         add,
		"sa-bench/results_concurrency_4_gpus_1.json": add,
	} {
		dir := copyOf(t, original)
		change(t, filepath.Join(dir, name))

		stored, err := readStored(dir)
		require.NoError(t, err)
		assert.Equal(t, name, stored.changed)
	}
}

func TestStaleTablesGiveWayToTheDirectoryAsItIs(t *testing.T) {
	t.Parallel()
	dir := processInPlace(t, Input{Dir: smallRun(t)})
	editKeepingTime(t, filepath.Join(dir, "results", "c4.json"), ":500", ":250")

	throughputs, reused, warnings := current(t, dir)
	assert.Equal(t, "25", throughputs)
	assert.False(t, reused)
	assert.Contains(t, warnings, "out of date, since results/c4.json has changed")

	throughputs, _, warnings = current(t, filepath.Join(dir, "processed"))
	assert.Equal(t, "50", throughputs, "tables that are named themselves are used")
	assert.Contains(t, warnings, "may be out of date")
}

func TestTablesOutliveACopyAndWhatWasRemovedToSaveSpace(t *testing.T) {
	t.Parallel()
	dir := copyOf(t, processInPlace(t, Input{Dir: smallRun(t)}))
	testkit.Write(t, filepath.Join(dir, "slurm-1.out"), "no input of ours")

	for _, removed := range []string{"processed/samples.parquet", "raw_prometheus.jsonl"} {
		require.NoError(t, os.Remove(filepath.Join(dir, removed)))
		_, reused, warnings := current(t, dir)
		assert.True(t, reused, removed)
		assert.Empty(t, warnings)
	}

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "power")))
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "results")))
	_, reused, _ := current(t, dir)
	assert.True(t, reused)
}

func TestAnEditInTheMiddleOfALargeFileIsToldByItsTime(t *testing.T) {
	t.Parallel()
	dir := smallRun(t)
	path := filepath.Join(dir, "results", "c4.json")
	padding := `"padding":"` + strings.Repeat("x", fingerprintBytes) + `",`
	editKeepingTime(t, path, `"completed":10,`, padding+`"completed":10,`+padding)
	processInPlace(t, Input{Dir: dir})

	editKeepingTime(t, path, `"completed":10`, `"completed":20`)
	later := time.Now().Add(time.Hour)
	require.NoError(t, os.Chtimes(path, later, later))

	stored, err := readStored(dir)
	require.NoError(t, err)
	assert.Equal(t, "results/c4.json", stored.changed)
}

func TestTablesInTheLogDirectoryItselfAreHeldAgainstIt(t *testing.T) {
	t.Parallel()
	dir := files{"a.json": testkit.JSON(t, lasting(10).concurrency(4))}.write(t)
	_, err := Process(t.Context(), Input{Dir: dir, Results: []string{"*.json"}}, dir)
	require.NoError(t, err)
	elsewhere := processInput(t, Input{Dir: dir, Results: []string{"*.json"}}).out

	require.NoError(t, os.Remove(filepath.Join(dir, "a.json")))
	for _, into := range []string{dir, elsewhere} {
		testkit.Write(t, filepath.Join(into, "b.json"), testkit.JSON(t, lasting(20).concurrency(4)))
	}

	throughputs, _, _ := current(t, dir)
	assert.Equal(t, "25", throughputs)
	throughputs, _, _ = current(t, elsewhere)
	assert.Equal(t, "50", throughputs, "a file beside tables from elsewhere is none of their input")
}

func TestStaleTablesLendTheirGlobsOfResults(t *testing.T) {
	t.Parallel()
	dir := files{"bench/monday.json": testkit.JSON(t, lasting(10).concurrency(4))}.write(t)
	processInPlace(t, Input{Dir: dir, Results: []string{filepath.Join(dir, "bench", "*.json")}})

	require.NoError(t, os.Remove(filepath.Join(dir, "bench", "monday.json")))
	testkit.Write(t, filepath.Join(dir, "bench", "tuesday.json"), testkit.JSON(t, lasting(20).concurrency(4)))
	throughputs, _, _ := current(t, dir)
	assert.Equal(t, "25", throughputs)
}

func TestTablesThatDoNotSayTheirOriginCountOnlyIfFlagsGaveThemMore(t *testing.T) {
	t.Parallel()
	withoutOrigin := func(in Input) string {
		require.NoError(t, os.Remove(filepath.Join(processInPlace(t, in), "processed", "srtscope-evidence.json")))
		return in.Dir
	}

	plain := withoutOrigin(Input{Dir: smallRun(t)})
	editKeepingTime(t, filepath.Join(plain, "results", "c4.json"), ":500", ":250")
	throughputs, _, _ := current(t, plain)
	assert.Equal(t, "25", throughputs)

	dir := smallRun(t)
	testkit.Write(t, filepath.Join(dir, "results", "extra.json"), testkit.JSON(t, between(13, 14).concurrency(8)))
	flagged := withoutOrigin(Input{Dir: dir, Results: []string{"results/extra.json"}})
	throughputs, _, _ = current(t, flagged)
	assert.Equal(t, "50 500", throughputs)

	editKeepingTime(t, filepath.Join(flagged, "raw_prometheus.jsonl"), "agg-0", "agg-1")
	throughputs, _, _ = current(t, flagged)
	assert.Equal(t, "50", throughputs, "it is another capture now")
}

func TestASummaryThatIsNotOursIsPassedOver(t *testing.T) {
	t.Parallel()
	dir := smallRun(t)
	for _, text := range []string{`[{"load": 4}]`, `{"run_id": 7, "format": 2}`, `{"p99": NaN}`, "", "srtscope wrote none of this"} {
		testkit.Write(t, filepath.Join(dir, "summary.json"), text)
		stored, err := readStored(dir)
		require.NoError(t, err, text)
		assert.Nil(t, stored, text)
	}

	testkit.Write(t, filepath.Join(dir, "summary.json"), `{"schema_version": 1, "format": "srtscope.summary", "windo`)
	_, err := readStored(dir)
	assert.ErrorContains(t, err, "process its log directory again", "one of ours that was cut short is named")
}

func TestAFolderOfResultsAloneIsARun(t *testing.T) {
	t.Parallel()
	dir := files{
		"c4.json":         testkit.JSON(t, lasting(10).concurrency(4)),
		"results/c8.json": testkit.JSON(t, lasting(5).concurrency(8)),
	}.write(t)
	throughputs, _, _ := current(t, dir)
	assert.Equal(t, "50 100", throughputs)

	_, _, err := currentRun(t.Context(), t.TempDir())
	assert.ErrorContains(t, err, "has no tables, capture, window or client's result")
}

func TestAFileThatIsNoResultIsNamedWithTheCause(t *testing.T) {
	t.Parallel()
	dir := files{"cut.json": `{"duration": 10, "comple`}.write(t)
	_, _, err := currentRun(t.Context(), dir)
	require.ErrorContains(t, err, filepath.Join(dir, "cut.json"))

	testkit.Write(t, filepath.Join(dir, "c4.json"), testkit.JSON(t, lasting(10).concurrency(4)))
	ranking, err := Best(t.Context(), []Configuration{{Dirs: []string{dir}}}, BestQuery{})
	require.NoError(t, err)
	assert.Contains(t, ranking.Warnings[0], filepath.Join(dir, "cut.json"))
}
