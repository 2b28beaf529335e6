package processor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

const smiHeader = "timestamp, index, power.draw [W], temperature.gpu\n"

var tokyo = time.FixedZone("", 9*3600)

// smiLog has a busy GPU that follows ramp, and an idle one at 50 W.
func smiLog() string {
	log := smiHeader
	for second := range 16 {
		at := time.Unix(epoch+int64(second), 0).In(tokyo).Format("2006/01/02 15:04:05.000")
		log += fmt.Sprintf("%s, 0, %d.00 W, 30\n%[1]s, 1, 50.%02[3]d W, 30\n", at, 100+10*second, second%2)
	}
	return log
}

func judgeSMI(t *testing.T, log string, in SMILog) (*schema.PowerReport, error) {
	dir := t.TempDir()
	tenSeconds.Write(t, dir)
	in.CSV, in.Result, in.Zone = testkit.Write(t, filepath.Join(dir, "gpu.csv"), log), filepath.Join(dir, "results", "c4.json"), cmp.Or(in.Zone, tokyo)
	return PowerFromSMI(in)
}

func TestSMILogsAsTheyAreWritten(t *testing.T) {
	clean := smiLog()
	for name, c := range map[string]struct {
		log     string
		dropped int
	}{
		"clean":           {clean, 0},
		"no units":        {strings.NewReplacer(" W", "", " [W]", "").Replace(clean), 0},
		"from Windows":    {"\ufefftitle\r\n\r\n" + strings.ReplaceAll(clean, "\n", " ,\r\n,,,\r\n"), 0},
		"quoted":          {`"` + strings.NewReplacer(", ", `","`, "\n", "\"\n\"").Replace(clean[:len(clean)-1]) + "\"\n", 0},
		"appended to":     {strings.Replace(clean, "150.00 W, 30\n", "150.00 W, 30\n"+smiHeader, 1), 0},
		"not available":   {strings.Replace(clean, "150.00 W", "[N/A]", 1), 1},
		"a torn last row": {clean + "2027/01/15 17:00:16.000, 0, 5", 1},
	} {
		report, err := judgeSMI(t, c.log, SMILog{GPUs: []int{0}})
		require.NoError(t, err, name)
		assert.True(t, report.PublicationValid, "%s: %v", name, report.Details)
		assert.Equal(t, "1750 3.5", shown(report.Windows[0].TotalGPUEnergyJ, report.Windows[0].JoulesPerOutputToken), name)
		assert.Equal(t, name == "not available", slices.Contains(report.Warnings, "power_samples_lost"), name)
		assert.Equal(t, c.dropped, *report.DroppedRows, name)
	}
	report, err := judgeSMI(t, clean, SMILog{})
	require.NoError(t, err)
	assert.Equal(t, "2250.05", shown(report.Windows[0].TotalGPUEnergyJ), "without --gpus every GPU counts")
}

func TestSMILogsThatCannotBeUsed(t *testing.T) {
	clean := smiLog()
	for want, c := range map[string]struct {
		log string
		in  SMILog
	}{
		"comes 32397.50 s after the window starts": {clean, SMILog{Zone: time.UTC}},
		"no power reading of GPU 5":                {clean, SMILog{GPUs: []int{0, 5}}},
		"gpu.csv:12: expected 4 cells":             {strings.Replace(clean, "150.00 W", "150,00 W", 1), SMILog{}},
		"gpu.csv:12: expected watts":               {strings.Replace(clean, "150.00 W", "-150.00 W", 1), SMILog{}},
		"gpu.csv:2: expected a time":               {strings.Replace(clean, "2027/01/15", "15.01.2027", 1), SMILog{}},
		"goes back":                                {clean + clean, SMILog{}},
	} {
		report, err := judgeSMI(t, c.log, c.in)
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(report.Details), want)
		assert.False(t, report.PublicationValid || report.Windows[0].PowerValid, want)
		assert.Equal(t, "- -", shown(report.Windows[0].TotalGPUEnergyJ, report.Windows[0].EstimatedTotalGPUEnergyJ), want)
	}
	_, err := judgeSMI(t, strings.ReplaceAll(clean, ",", ";"), SMILog{})
	require.ErrorContains(t, err, "separated by commas")
	_, err = judgeSMI(t, strings.ReplaceAll(clean, "\n", "\r"), SMILog{})
	require.ErrorContains(t, err, "gpu.csv:1: a line ends in a carriage return alone")
}

func FuzzSMILog(f *testing.F) {
	f.Add(smiLog())
	f.Fuzz(func(t *testing.T, log string) {
		if report, err := judgeSMI(t, log, SMILog{}); err == nil {
			w := report.Windows[0]
			require.Equal(t, w.PowerValid, w.TotalGPUEnergyJ != nil && *w.TotalGPUEnergyJ >= 0)
			require.Equal(t, w.PowerValid, len(w.Reasons) == 0)
		}
	})
}
