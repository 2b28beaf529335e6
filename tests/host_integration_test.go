//go:build integration

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const raplRangeUJ = 262_143_328_850

// raplZones is a simulated powercap tree. The first package wraps in the fourth step, and the last zone is written last.
var raplZones = []struct {
	folder, name   string
	startUJ, stepJ int64
}{
	{"intel-rapl-mmio:0", "package-0", raplRangeUJ - 350e6, 100},
	{"intel-rapl:0", "package-0", raplRangeUJ - 350e6, 100},
	{"intel-rapl:0:0", "core", 5e9, 90},
	{"intel-rapl:0:1", "uncore", 6e9, 9},
	{"intel-rapl:0:2", "dram", 7e9, 10},
	{"intel-rapl:1", "package-1-die-0", 100e9, 20},
	{"intel-rapl:2", "package-1-die-1", 110e9, 20},
	{"intel-rapl:3", "psys", 8e9, 300},
}

func writePowercap(t *testing.T, sysfs string, step int64) {
	for _, zone := range raplZones {
		dir := filepath.Join(sysfs, "class", "powercap", zone.folder)
		if step == 0 {
			testkit.Write(t, filepath.Join(dir, "name"), zone.name+"\n")
			testkit.Write(t, filepath.Join(dir, "max_energy_range_uj"), fmt.Sprintln(raplRangeUJ))
		}
		next := testkit.Write(t, filepath.Join(dir, "next"), fmt.Sprintln((zone.startUJ+step*zone.stepJ*1e6)%raplRangeUJ))
		require.NoError(t, os.Rename(next, filepath.Join(dir, "energy_uj")))
	}
}

func TestIntegrationNodeExporterAcrossAWrap(t *testing.T) {
	for _, naming := range []string{"--no-collector.rapl.enable-zone-label", "--collector.rapl.enable-zone-label"} {
		t.Run(naming, func(t *testing.T) {
			t.Parallel()
			sysfs, dir, address := t.TempDir(), t.TempDir(), freeAddress(t)
			writePowercap(t, sysfs, 0)
			start(t, "prometheus-node-exporter", "--web.listen-address="+address, "--path.sysfs="+sysfs,
				"--collector.disable-defaults", "--collector.rapl", naming)
			awaitOK(t, "http://"+address+"/metrics")
			sidecar := start(t, "srt-capture", "run", "--target", "host="+address, "--interval", "500ms", "--min-free", "0", "--log-dir", dir)

			// Energy is used only when the test takes a step, so the truth does not depend on how long that takes.
			takeStep := func(step int64) {
				writePowercap(t, sysfs, step)
				awaitText(t, filepath.Join(dir, "raw_prometheus.jsonl"), fmt.Sprintf(`} %d\n`, 8000+300*step))
			}
			now := func() float64 { return schema.Unix(time.Now().UnixNano()) - powerkit.Epoch }

			const steps = 8
			takeStep(0)
			window := powerkit.Window{Concurrency: 4, From: now()}
			for step := range int64(steps) {
				takeStep(1 + step)
			}
			window.To = now()
			takeStep(steps + 1)
			require.NoError(t, sidecar.Process.Signal(syscall.SIGTERM))
			sidecar.exits(0)

			window.Write(t, dir)
			process(t, dir)
			rows := table[schema.FigureRow](t, dir, "figures")
			i := slices.IndexFunc(rows, func(row schema.FigureRow) bool { return row.Figure == "cpu_energy_j" })
			require.GreaterOrEqual(t, i, 0)

			const truth = steps * (100 + 10 + 20 + 20)
			cpus := rows[i]
			assert.LessOrEqual(t, *cpus.Low, float64(truth))
			assert.GreaterOrEqual(t, *cpus.High, float64(truth))
			// It lacks at most the two steps at the edges, and the 50 J before the wrap. With core it would be above the truth.
			assert.GreaterOrEqual(t, *cpus.Low, truth-2*150-50.001)
			assert.Equal(t, schema.GradeEstimated, cpus.Grade)
			assert.Contains(t, cpus.Reasons, "host_counter_wrapped")
		})
	}
}
