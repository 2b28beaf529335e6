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
	"srtscope/processor/internal/sources"
	"srtscope/processor/internal/stored"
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
	original := smallRun(t)
	powerkit.Window{Concurrency: 8, From: 13, To: 14}.Write(t, original)
	processInPlace(t, Input{Dir: original})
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

		tables, err := stored.Read(dir)
		require.NoError(t, err)
		assert.Equal(t, name, tables.Changed)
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

// forgetOrigin makes a log directory's tables like those of the first release.
func forgetOrigin(t *testing.T, dir string) string {
	require.NoError(t, os.Remove(filepath.Join(dir, "processed", "srtscope-evidence.json")))
	return dir
}

func TestTablesOutliveEachKindOfFileWithOrWithoutAnOrigin(t *testing.T) {
	t.Parallel()
	logs := powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, tenSeconds).Seal().LogDir
	raw(every(15, bodies{"agg-0": steady})).writeInto(t, logs)
	testkit.Write(t, filepath.Join(logs, "scrape_errors.jsonl"), "")
	processInPlace(t, Input{Dir: logs})

	for _, removed := range []string{"raw_prometheus.jsonl", "power/samples.csv", "results", "raw_prometheus.jsonl power results"} {
		for _, dir := range []string{copyOf(t, logs), forgetOrigin(t, copyOf(t, logs))} {
			for name := range strings.FieldsSeq(removed) {
				require.NoError(t, os.RemoveAll(filepath.Join(dir, name)))
			}
			_, reused, _ := current(t, dir)
			assert.True(t, reused, removed)
		}
	}
}

func TestResultsAloneAreSeenToChangeHoweverTheyWereNamed(t *testing.T) {
	t.Parallel()
	slower := testkit.JSON(t, lasting(20).concurrency(4))
	withGlob := func(dir string) string {
		return processInPlace(t, Input{Dir: dir, Results: []string{"results/*.json"}})
	}

	for name, prepare := range map[string]func(dir string){
		"the tables have no origin": func(dir string) { forgetOrigin(t, withGlob(dir)) },
		"a table is damaged": func(dir string) {
			testkit.Write(t, filepath.Join(withGlob(dir), "processed", "figures.parquet"), "junk")
		},
		"the shell expanded the glob": func(dir string) {
			monday := filepath.Join(dir, "results", "monday.json")
			require.NoError(t, os.Rename(filepath.Join(dir, "results", "c4.json"), monday))
			processInPlace(t, Input{Dir: dir, Results: []string{monday}})
			require.NoError(t, os.Remove(monday))
		},
		"the directory was named by a link": func(dir string) {
			link := filepath.Join(t.TempDir(), "link")
			require.NoError(t, os.Symlink(dir, link))
			processInPlace(t, Input{Dir: link, Results: []string{filepath.Join(dir, "results", "*.json")}})
		},
	} {
		dir := files{"results/c4.json": testkit.JSON(t, lasting(10).concurrency(4))}.write(t)
		prepare(dir)
		testkit.Age(t, testkit.Write(t, filepath.Join(dir, "results", "c4.json"), slower), time.Hour)

		throughputs, _, _ := current(t, dir)
		assert.Equal(t, "25", throughputs, name)
	}
}

func TestStaleTablesLendTheirPowerLogs(t *testing.T) {
	t.Parallel()
	dir := files{"gpu.csv": oneGPU(300), "c4.json": testkit.JSON(t, between(2, 12).concurrency(4))}.write(t)
	logs := PowerLogs{Files: []string{"node-1=" + filepath.Join(dir, "*.csv")}}
	processInPlace(t, Input{Dir: dir, Results: []string{"c4.json"}, Zone: time.FixedZone("+09:00", 9*3600), PowerLogs: logs})

	testkit.Write(t, filepath.Join(dir, "gpu.csv"), oneGPU(600))
	r, _, err := currentRun(t.Context(), dir)
	require.NoError(t, err)
	assert.Equal(t, "6000", shown(r.Windows[0].TotalGPUEnergyJ))
}

func TestALargeFileThatIsNewerThanTheTablesIsReadWhole(t *testing.T) {
	t.Parallel()
	dir := smallRun(t)
	path := filepath.Join(dir, "results", "c4.json")
	padding := `"padding":"` + strings.Repeat("x", sources.FingerprintBytes) + `",`
	editKeepingTime(t, path, `"completed":10,`, padding+`"completed":10,`+padding)
	processInPlace(t, Input{Dir: dir})

	changedOnceNewer := func() string {
		testkit.Age(t, path, -time.Hour)
		tables, err := stored.Read(dir)
		require.NoError(t, err)
		return tables.Changed
	}
	assert.Empty(t, changedOnceNewer(), "a copy is newer too")

	editKeepingTime(t, path, `"completed":10`, `"completed":20`)
	assert.Equal(t, "results/c4.json", changedOnceNewer())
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
	withoutOrigin := func(in Input) string { return forgetOrigin(t, processInPlace(t, in)) }

	plain := withoutOrigin(Input{Dir: smallRun(t)})
	editKeepingTime(t, filepath.Join(plain, "results", "c4.json"), ":500", ":250")
	throughputs, _, _ := current(t, plain)
	assert.Equal(t, "25", throughputs)

	dir := smallRun(t)
	testkit.Write(t, filepath.Join(dir, "results", "extra.json"), testkit.JSON(t, between(13, 14).concurrency(8)))
	flagged := withoutOrigin(Input{Dir: dir, Results: []string{"results/extra.json"}})
	throughputs, reused, _ := current(t, flagged)
	assert.Equal(t, "50 500", throughputs)
	assert.True(t, reused)

	slower := copyOf(t, flagged)
	editKeepingTime(t, filepath.Join(slower, "results", "extra.json"), ":500", ":250")
	throughputs, _, _ = current(t, slower)
	assert.Equal(t, "50 250", throughputs)

	editKeepingTime(t, filepath.Join(flagged, "raw_prometheus.jsonl"), "agg-0", "agg-1")
	throughputs, reused, _ = current(t, flagged)
	assert.Equal(t, "50 500", throughputs)
	assert.False(t, reused, "it is another capture now")
}

func TestASummaryThatIsNotOursIsPassedOver(t *testing.T) {
	t.Parallel()
	dir := smallRun(t)
	for _, text := range []string{`[{"load": 4}]`, `{"run_id": 7, "format": 2}`, `{"p99": NaN}`, "", "srtscope wrote none of this"} {
		testkit.Write(t, filepath.Join(dir, "summary.json"), text)
		tables, err := stored.Read(dir)
		require.NoError(t, err, text)
		assert.Nil(t, tables, text)
	}

	testkit.Write(t, filepath.Join(dir, "summary.json"), `{"schema_version": 1, "format": "srtscope.summary", "windo`)
	_, err := stored.Read(dir)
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
	require.ErrorContains(t, err, "has no tables, capture, window or client's result")

	_, _, err = currentRun(t.Context(), files{"package.json": `{"name": "x"}`}.write(t))
	require.ErrorContains(t, err, "has no tables, capture or window, and no result that can be read")
	assert.ErrorContains(t, err, "package.json")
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
