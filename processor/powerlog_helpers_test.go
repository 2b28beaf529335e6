package processor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

const (
	smiHeader = "timestamp, index, power.draw [W], temperature.gpu\n"
	smiTime   = "2006/01/02 15:04:05.000"
)

var tokyo = time.FixedZone("", 9*3600)

func stamp(second float64, zone *time.Location) string {
	return time.Unix(0, ns(second)).Round(time.Millisecond).In(zone).Format(smiTime)
}

// rounds returns a log's rows of each second from first to last. In what row returns, TIME stands for the time in Tokyo.
func rounds(first, last int, row func(second int) string) string {
	var log strings.Builder
	for second := first; second <= last; second++ {
		log.WriteString(strings.ReplaceAll(row(second), "TIME", stamp(float64(second), tokyo)))
	}
	return log.String()
}

// near flickers around some watts, so that it is not stale, and its mean between two seconds is those.
func near(watts, second int) int { return watts - 1 + (second%2+2)%2*2 }

// rampAndRest has a GPU that follows ramp, and one at 50 W. Over tenSeconds they take 1750 J and 500 J.
func rampAndRest(second int) string {
	return fmt.Sprintf("TIME, 0, %d.00 W, 30\nTIME, 1, %d.00 W, 30\n", 100+10*max(second, 0), near(50, second))
}

func smiLog() string { return smiHeader + rounds(0, 15, rampAndRest) }

// oneGPU is a log of a GPU of index 0, from second 0 to 15.
func oneGPU(watts int) string {
	return smiHeader + rounds(0, 15, func(second int) string { return fmt.Sprintf("TIME, 0, %d W, 30\n", near(watts, second)) })
}

// judgeSMI judges a log over tenSeconds.
func judgeSMI(t *testing.T, log string, in SMILog) (*schema.PowerReport, error) {
	dir := t.TempDir()
	tenSeconds.Write(t, dir)
	in.CSV = testkit.Write(t, filepath.Join(dir, "gpu.csv"), log)
	in.Result = filepath.Join(dir, "results", "c4.json")
	in.Zone = cmp.Or(in.Zone, tokyo)
	return PowerFromSMI(in)
}

func mustJudgeSMI(t *testing.T, log string, in SMILog) *schema.PowerReport {
	t.Helper()
	report, err := judgeSMI(t, log, in)
	require.NoError(t, err)
	return report
}

// withResults adds a result file for each run.
func (fs files) withResults(t *testing.T, runs ...result) files {
	for i, run := range runs {
		fs[fmt.Sprintf("results/r%d.json", i)] = testkit.JSON(t, run.concurrency(i+1))
	}
	return fs
}

// loggedInput takes every result, and by default every CSV file, whose times are Tokyo's.
func loggedInput(dir string, logs PowerLogs) Input {
	if logs.Files == nil {
		logs.Files = []string{"*.csv"}
	}
	return Input{Dir: dir, Results: []string{"results/*.json"}, Zone: tokyo, PowerLogs: logs}
}

// overTenSeconds processes some logs with one result, from second 2.5 to 12.5.
func overTenSeconds(t *testing.T, fs files, logs PowerLogs) processed {
	t.Helper()
	return processInput(t, loggedInput(fs.withResults(t, between(2.5, 12.5)).write(t), logs))
}

// energies gives the joules and the grade of each window.
func (p processed) energies() []string {
	return byWindow(p, func(w schema.WindowRow) string {
		return shown(cmp.Or(w.TotalGPUEnergyJ, w.EstimatedTotalGPUEnergyJ)) + " " + *w.EnergyGrade
	})
}

// planning adds a capture.json that plans GPUs such as "decode-0 n1 4".
func (fs files) planning(t *testing.T, gpus ...string) files {
	var plan schema.Plan
	for _, text := range gpus {
		var gpu schema.GPU
		_, err := fmt.Sscan(text, &gpu.Worker, &gpu.Host, &gpu.Index)
		require.NoError(t, err)
		gpu.Role, _, _ = strings.Cut(gpu.Worker, "-")
		plan.GPUs = append(plan.GPUs, gpu)
	}
	fs["capture.json"] = testkit.JSON(t, schema.Capture{Plan: plan, StartedNS: ns(0), StoppedNS: new(ns(15))})
	return fs
}
