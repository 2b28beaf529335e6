package processor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/powerwindow"
	"srtscope/internal/testkit"
	"srtscope/internal/window"
)

func recorderOf(logDir string, labels map[string]string) *window.Recorder {
	path := filepath.Join(logDir, "r.json")
	writer := &powerwindow.Writer{Dir: filepath.Join(logDir, "power", "windows"), ResultFile: path}
	return &window.Recorder{LogDir: logDir, Labels: labels, ResultFile: path, Zone: time.UTC, Package: writer}
}

func sleepUntil(second float64) { time.Sleep(time.Until(time.Unix(0, ns(second)))) }

// appendAtOnce records two clients that both append to one file before either ends. The first starts at 1 s.
func appendAtOnce(t *testing.T, secondStarts float64, first, second result) processed {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		a := recorderOf(dir, map[string]string{"user": "a"})
		b := recorderOf(dir, map[string]string{"user": "b"})
		sleepUntil(1)
		require.NoError(t, a.Begin())
		sleepUntil(secondStarts)
		require.NoError(t, b.Begin())

		sleepUntil(20)
		testkit.Write(t, a.ResultFile, testkit.JSON(t, first)+"\n"+testkit.JSON(t, second))
		for _, recorder := range []*window.Recorder{a, b} {
			time.Sleep(time.Second)
			_, err := recorder.Complete()
			require.NoError(t, err)
		}
	})
	return process(t, dir)
}

func TestClientsThatAppendAtOnceKeepTheirOwnLabels(t *testing.T) {
	first, second := between(2, 12).concurrency(4), between(6, 16).concurrency(16)

	p := appendAtOnce(t, 5, first, second)
	assert.Equal(t, []string{"c=4 user=a", "c=16 user=b"}, p.names(), "the first run began before the second call")
	assert.NotRegexp(t, "labels_uncertain|bounds_outside_command", p.warnings())

	p = appendAtOnce(t, 1.5, first, second)
	assert.Equal(t, []string{"c=4 user=a", "c=16 user=b"}, p.names(), "the first to write is taken to be the first to end")
	assert.Contains(t, p.warnings(), "their labels may be swapped")
}

func TestACallOnAFinishedResultLeavesItsWatchedWindow(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		watching := recorderOf(dir, nil)
		sleepUntil(1)
		require.NoError(t, watching.Begin())
		sleepUntil(20)
		writeResult(t, watching.ResultFile, lasting(10.0000001).concurrency(4), 19)

		for _, recorder := range []*window.Recorder{watching, recorderOf(dir, nil)} {
			_, err := recorder.Complete()
			require.NoError(t, err)
			time.Sleep(time.Second)
		}
	})

	p := process(t, dir)
	require.Len(t, p.Windows, 1)
	assert.Equal(t, "command_lifetime", *p.Windows[0].BoundsSource)
	assert.Contains(t, testkit.Read(t, testkit.Glob(t, dir, "power", "windows", "*")[0]), `"bounds_source": "command_lifetime"`)
}

func TestOurCopyOfAResultIsNoSecondRun(t *testing.T) {
	dir := t.TempDir()
	writeResult(t, filepath.Join(dir, "window-c4.json"), between(2, 12).concurrency(4).with(result{"model_id": nil}), 13)
	writeResult(t, filepath.Join(dir, "z.json"), lasting(10).rate(4), 13)

	assert.Equal(t, []string{"rate=4"}, processInput(t, Input{Dir: dir, Results: []string{"*"}}).names())
}

func TestAnExportOfAIPerfIsOneRunUnderAnyPrefix(t *testing.T) {
	fs := files{
		"c8.json": `{"input_config": {"loadgen": {"concurrency": 8}}, "request_count": {"avg": 1}, "total_isl": {"avg": 2}, "total_osl": {"avg": 3},
			"min_request_timestamp": {"avg": 1800000002e9}, "max_response_timestamp": {"avg": 1800000012e9}, "benchmark_duration": {"avg": 10}}`,
		"c8.jsonl": `{"metadata": {"request_start_ns": 1800000002000000100, "request_end_ns": 1800000012000000100},` +
			`"metrics": {"input_sequence_length": {"value": 2}, "output_sequence_length": {"value": 3}}}`,
	}

	p := processInput(t, Input{Dir: fs.write(t), Results: []string{"*.jsonl", "*.json"}})
	assert.Equal(t, []string{"c=8"}, p.names())
	assert.Len(t, p.requests(), 1)
}

func TestAGlobPassesOverOurOwnFiles(t *testing.T) {
	pkg := swept(t, around(threeRequests))
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(15, bodies{"agg-0": steady}))

	p := processInput(t, Input{Dir: pkg.LogDir, Results: []string{"*", "*/*", "*/*/*", "results/*"}})
	assert.Equal(t, []string{"c=4"}, p.names())
}

func TestAResultThatIsAllThereIsIsNamedIfItIsDamagedOrMissing(t *testing.T) {
	dir := files{"r.json": `{"duration": 1, "compl`}.write(t)
	p := processInput(t, Input{Dir: dir, Results: []string{"r.json"}})
	assert.Equal(t, []bool{false}, p.validity())
	assert.Contains(t, p.warnings(), "r.json: line 1: it is cut short")

	require.NoError(t, os.Remove(filepath.Join(dir, "r.json")))
	_, err := Process(t.Context(), Input{Dir: dir, Results: []string{"r.json"}}, t.TempDir())
	require.Error(t, err)
	assert.True(t, strings.HasPrefix(err.Error(), "--result r.json matches no file"), err)
}
