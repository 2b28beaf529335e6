package processor

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// laidOut has the GPUs of rampAndRest under a header, with the row of each by a format. That takes the index, the watts and the Unix time.
func laidOut(header, format string) string {
	return header + rounds(0, 15, func(second int) string {
		row := strings.NewReplacer("{unix}", fmt.Sprint(epoch+second), "{iso}", time.Unix(ns(float64(second))/1e9, 0).UTC().Format(time.RFC3339))
		first := strings.NewReplacer("{gpu}", "0", "{watts}", fmt.Sprint(100+10*second)).Replace(format)
		other := strings.NewReplacer("{gpu}", "1", "{watts}", fmt.Sprint(near(50, second))).Replace(format)
		return row.Replace(first + other)
	})
}

func TestEveryLayoutOfALogGivesTheSameEnergy(t *testing.T) {
	clean := smiLog()
	rows := strings.SplitAfter(strings.TrimPrefix(clean, smiHeader), "\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)

	var backwards, byGPU [2]string
	for i, row := range rows {
		backwards[0] = row + backwards[0]
		byGPU[i%2] += row
	}
	const amdHeader = "'CTRL' + 'C' to stop watching output:\ntimestamp,gpu,gfx_activity,vcn_activity,power_management,socket_power,hotspot\r\n"
	amd := laidOut(amdHeader, `{unix},{gpu},90,"['N/A', 'N/A']",ENABLED,{watts},40`+"\r\n\n")

	for name, c := range map[string]struct{ log, columns string }{
		"clean":                    {log: clean},
		"no units":                 {log: strings.NewReplacer(" W", "", " [W]", "").Replace(clean)},
		"another order":            {log: laidOut("power.draw [W], name, index, timestamp\n", "{watts} W, NVIDIA H100, {gpu}, TIME\n")},
		"by UUID":                  {log: laidOut("timestamp, uuid, power.draw [W]\n", "TIME, GPU-a{gpu}, {watts} W\n")},
		"by bus":                   {log: laidOut("timestamp, pci.bus_id, power.draw [W]\n", "TIME, 00000000:1{gpu}:00.0, {watts} W\n")},
		"the limit first":          {log: laidOut("timestamp, index, power.limit [W], power.draw.instant [W]\n", "TIME, {gpu}, 700.00 W, {watts} W\n")},
		"an average that is blank": {log: laidOut("timestamp, index, power.draw.average, power.draw.instant\n", "TIME, {gpu}, [N/A], {watts} W\n")},
		"names in words":           {log: laidOut("Timestamp,PCI Bus Id,Power Draw (W)\n", "TIME,0000:1{gpu}:00.0,{watts}\n")},
		"beside the module":        {log: laidOut("timestamp, index, module.power.draw.average [W], power.draw [W]\n", "TIME, {gpu}, 900 W, {watts} W\n")},
		"times with their zone":    {log: laidOut("Timestamp,Index,Power.Draw\n", "{iso},{gpu},{watts}\n")},
		"Unix milliseconds":        {log: laidOut("timestamp,index,power.draw\n", "{unix}000,{gpu},{watts}\n")},
		"amd-smi":                  {log: amd + amdHeader},
		"from Windows":             {log: "\ufefftitle\r\n\r\n" + strings.ReplaceAll(clean, "\n", " ,\r\n,,,\r\n")},
		"from PowerShell":          {log: utf16},
		"carriage returns alone":   {log: strings.ReplaceAll(clean, "\n", "\r")},
		"tabs":                     {log: strings.ReplaceAll(clean, ", ", "\t")},
		"decimal commas":           {log: regexp.MustCompile(`(\d)\.(\d)`).ReplaceAllString(strings.ReplaceAll(clean, ", ", ";"), "$1,$2")},
		"quoted":                   {log: `"` + strings.NewReplacer(", ", `","`, "\n", "\"\n\"").Replace(clean[:len(clean)-1]) + "\"\n"},
		"a dated title":            {log: "Exported,2027-01-20 10:00:00\n" + clean},
		"a comment":                {log: strings.Replace(clean, "150.00 W, 30\n", "150.00 W, 30\n# c=4 starts\n", 1)},
		"appended to":              {log: strings.Replace(clean, "150.00 W, 30\n", "150.00 W, 30\n"+smiHeader, 1)},
		"appended to otherwise":    {log: smiHeader + strings.Join(rows[:12], "") + "index,timestamp,power.draw\n" + swapFirstCells(rows[12:])},
		"newest first":             {log: smiHeader + backwards[0]},
		"sorted by GPU":            {log: smiHeader + byGPU[0] + byGPU[1]},
		"joined the wrong way":     {log: smiHeader + strings.Join(rows[12:], "") + smiHeader + strings.Join(rows[:12], "")},
		"one row twice":            {log: strings.Replace(clean, rows[12], rows[12]+rows[12], 1)},
		"every row twice":          {log: regexp.MustCompile(`(?m)^2.*\n`).ReplaceAllString(laidOut("timestamp,uuid,power.draw\n", "TIME,GPU-{gpu},{watts}\n"), "$0$0")},
		"no last line end":         {log: strings.TrimSuffix(smiHeader+rounds(0, 13, rampAndRest), "\n")},
		"no header":                {log: strings.TrimPrefix(clean, smiHeader)},
		"no header, by UUID":       {log: laidOut("", "GPU-a{gpu}, 97 %, TIME, {watts} W\n")},
		"no header and no units":   {log: laidOut("", "TIME, 97, {watts}, {gpu}\n"), columns: "timestamp, -, power.draw, index"},
		"a header of its own":      {log: laidOut("time,card,watts\n", "TIME,{gpu},{watts}\n"), columns: "timestamp,index,power.draw"},
	} {
		t.Run(name, func(t *testing.T) {
			report := mustJudgeSMI(t, c.log, SMILog{Columns: c.columns})
			assert.True(t, report.PublicationValid, report.Details)
			assert.Equal(t, "2250 4.5", shown(report.Windows[0].TotalGPUEnergyJ, report.Windows[0].JoulesPerOutputToken))

			p := overTenSeconds(t, files{"gpu.csv": c.log}, PowerLogs{Columns: c.columns})
			assert.Equal(t, []string{"2250 measured"}, p.energies())
		})
	}
}

// swapFirstCells also leaves out the last.
func swapFirstCells(rows []string) string {
	return regexp.MustCompile(`(?m)^(.*), (.*), (.*), .*$`).ReplaceAllString(strings.Join(rows, ""), "$2, $1, $3")
}

func TestWattsWithAMarkForThousands(t *testing.T) {
	for cell, want := range map[string]string{"1,200.5": "12005", "1.200,5": "12005", "1\u00a0200,5 W": "12005", "1,200": "-"} {
		log := "timestamp;power.draw\n" + rounds(0, 15, func(int) string { return "TIME;" + cell + "\n" })
		assert.Equal(t, want, shown(mustJudgeSMI(t, log, SMILog{}).Windows[0].TotalGPUEnergyJ), cell)
	}
}

func TestALogOfOneGPUNeedsNoName(t *testing.T) {
	rows := rounds(0, 15, func(second int) string {
		return fmt.Sprintf("TIME, 1500 MHz, 97 %%, %d.00 W, 9000 MiB\n", near(300, second))
	})
	header := "timestamp, clocks.sm, utilization.gpu, power.draw, memory.used\n"

	report := mustJudgeSMI(t, rows, SMILog{})
	assert.Equal(t, "3000", shown(report.Windows[0].TotalGPUEnergyJ))
	assert.Contains(t, report.Notes[0], "was read as --power-log-columns timestamp,-,-,power.draw,-")

	assert.Equal(t, "3000", shown(mustJudgeSMI(t, header+rows, SMILog{GPUs: []int{5}}).Windows[0].TotalGPUEnergyJ))
	assert.Contains(t, fmt.Sprint(mustJudgeSMI(t, header+rows, SMILog{GPUs: []int{0, 1}}).Details), "has no column index, and so no GPU 1")
}

func TestAmbiguousColumnsAreRefusedWithARescue(t *testing.T) {
	const rescue = ": name its 4 columns with --power-log-columns"
	for want, c := range map[string]struct{ log, columns string }{
		"gpu.csv:1: there is no header":            {log: laidOut("", "TIME, {gpu}, {watts}, 30\n")},
		"no cell has the unit W" + rescue:          {log: laidOut("", "TIME, {gpu}, {watts}, 30\n")},
		"2 cells are in watts" + rescue:            {log: laidOut("", "TIME, {gpu}, 700 W, {watts} W\n")},
		"2 cells may be the GPU's index" + rescue:  {log: laidOut("", "TIME, 4, {gpu}, {watts} W\n")},
		"without a value may be the power":         {log: laidOut("", "TIME, {gpu}, [N/A], 700 W\n")},
		"the header has no column power.draw":      {log: laidOut("timestamp, index, power.limit [W]\n", "TIME, {gpu}, 700 W\n")},
		"the header has no column timestamp":       {log: laidOut("index, power.draw [W]\n", "{gpu}, {watts} W\n")},
		`power.draw is in "mW"`:                    {log: laidOut("timestamp, index, power.draw [mW]\n", "TIME, {gpu}, {watts}000\n")},
		"two columns of power.draw":                {log: laidOut("timestamp, power.draw, power.draw\n", "TIME, 300, 200\n")},
		"--power-log-columns names 3 columns":      {log: laidOut("", "TIME, {gpu}, {watts}, 30\n"), columns: "timestamp,index,power.draw"},
		"--power-log-columns: expected every":      {log: smiLog(), columns: "time,watts"},
		"no row with a time: expected plain text":  {log: strings.Repeat("\x00\x8b\x1f", 1<<19)},
		"has no header with the columns timestamp": {log: ""},
	} {
		_, err := judgeSMI(t, c.log, SMILog{Columns: c.columns})
		assert.ErrorContains(t, err, want)
	}
}

func TestALogWithoutAReadingIsAnErrorOfTheRun(t *testing.T) {
	for want, log := range map[string]string{
		`gpu.csv:2: expected a time such as 2026/01/02 03:04:05.165, not "00:05.2"; no other row`: smiHeader + "00:05.2, 0, 100 W, 30\n",
		"gpu.csv has no reading of power": smiHeader,
	} {
		dir := files{"gpu.csv": log}.withResults(t, between(2.5, 12.5)).write(t)
		_, err := Process(t.Context(), loggedInput(dir, PowerLogs{}), t.TempDir())
		require.ErrorContains(t, err, want)
		assert.False(t, mustJudgeSMI(t, log, SMILog{}).PublicationValid)
	}
}

func FuzzSMILog(f *testing.F) {
	f.Add(smiLog())
	f.Add(smiLog() + smiLog())
	f.Add(laidOut("", "GPU-a{gpu};{unix};{watts},5 W\r"))
	f.Add(laidOut("host,timestamp,gpu,uuid,socket_power,gfx_activity\n", "n{gpu},TIME,0,GPU-{gpu},{watts},0\n"))
	f.Fuzz(func(t *testing.T, log string) {
		if report, err := judgeSMI(t, log, SMILog{}); err == nil {
			w := report.Windows[0]
			require.Equal(t, w.PowerValid, w.TotalGPUEnergyJ != nil && *w.TotalGPUEnergyJ >= 0)
			require.Equal(t, w.PowerValid, len(w.Reasons) == 0)
		}
	})
}
