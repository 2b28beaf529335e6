package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// steadyPair has two GPUs, of 300 W and 200 W.
func steadyPair(second int) string {
	return fmt.Sprintf("TIME, 0, %d W, 30\nTIME, 1, %d W, 30\n", near(300, second), near(200, second))
}

func TestDamageSpoilsOnlyTheWindowsThatItIsNear(t *testing.T) {
	for name, c := range map[string]struct{ rows, told string }{
		"a torn row":          {"TIME, 0, 5\n", "expected 4 cells"},
		"a header on it":      {"TIME, 0, 5" + smiHeader, "expected 4 cells"},
		"a driver's message":  {"Unable to determine the device handle for GPU0\n", "expected 4 cells"},
		"zero bytes":          {strings.Repeat("\x00", 5<<18) + "\n", "expected 4 cells"},
		"no number":           {"TIME, 0, 3x0 W, 30\n", "expected watts"},
		"negative watts":      {"TIME, 0, -300 W, 30\n", "expected watts"},
		"no time":             {"15.01.2027, 0, 300 W, 30\n", "expected a time"},
		"a garbled index":     {"TIME, 1700, 300 W, 30\n", "a row of a GPU 1700"},
		"a time in ten years": {"2037/01/15 17:00:00.000, 0, 300 W, 30\n", "out of order"},
		"a time in a window":  {stamp(50.2, tokyo) + ", 0, 9 W, 30\n", "out of order"},
	} {
		for at, want := range map[int][]string{
			20: {"5000 measured", "5000 measured"},
			7:  {"- invalid", "5000 measured"},
			14: {"- invalid", "5000 measured"},
		} {
			log := smiHeader + rounds(0, 60, func(second int) string {
				if second == at {
					return steadyPair(second) + c.rows
				}
				return steadyPair(second)
			})
			p := processInput(t, loggedInput(files{"gpu.csv": log}.withResults(t, between(2.5, 12.5), between(44.5, 54.5)).write(t), PowerLogs{}))

			assert.Equal(t, want, p.energies(), "%s at %d", name, at)
			if at == 20 {
				assert.Empty(t, p.Warnings, name)
			} else {
				assert.Contains(t, p.warnings(), c.told, name)
			}
		}
	}
}

func TestAGPUThatFailsIsNotForgotten(t *testing.T) {
	for name, lost := range map[string]string{
		"its power":    "TIME, 1, ERR!, 30\n",
		"its name too": "TIME, [Unknown Error], [Unknown Error], 30\n",
		"its rows":     "",
	} {
		for _, since := range []int{-20, -18} {
			log := smiHeader + rounds(-20, 15, func(second int) string {
				if second < since {
					return steadyPair(second)
				}
				return fmt.Sprintf("TIME, 0, %d W, 30\n", near(300, second)) + lost
			})
			if neverThere := lost == "" && since == -20; !neverThere {
				assert.Equal(t, []string{"- invalid"}, overTenSeconds(t, files{"gpu.csv": log}, PowerLogs{}).energies(), name)
			}
		}
	}
}

func TestWhatAStoppedLoggerLeftIsNothingToTheNextRun(t *testing.T) {
	log := smiHeader + rounds(-600, -590, steadyPair) + "2027/01" + smiHeader + rounds(2, 15, steadyPair)
	assert.Equal(t, []string{"5000 measured"}, overTenSeconds(t, files{"gpu.csv": log}, PowerLogs{}).energies())
}

func TestAClockThatStepsBackSpoilsTheTimeThatOccursTwice(t *testing.T) {
	log := smiHeader + rounds(0, 30, steadyPair) + rounds(22, 60, steadyPair)
	dir := files{"gpu.csv": log}.withResults(t, between(2.5, 12.5), between(24.5, 34.5), between(44.5, 54.5)).write(t)

	p := processInput(t, loggedInput(dir, PowerLogs{}))
	assert.Equal(t, []string{"5000 measured", "- invalid", "5000 measured"}, p.energies())
	assert.Contains(t, p.warnings(), "gpu.csv:64: the time goes back, and 8.000 s occur twice")
}

func TestDamageOfAGPUThatDoesNotCountIsNone(t *testing.T) {
	log := strings.Replace(smiLog(), "1, 51.00 W", "1, lost", 3)
	assert.Equal(t, "1750", shown(mustJudgeSMI(t, log, SMILog{GPUs: []int{0}}).Windows[0].TotalGPUEnergyJ))
	assert.Equal(t, []string{"samples_csv_malformed"}, mustJudgeSMI(t, log, SMILog{}).Reasons[:1])
}

func TestAnUnreadableCellIsDroppedAndInferenceXWouldRefuseIt(t *testing.T) {
	inside := mustJudgeSMI(t, strings.Replace(smiLog(), "150.00 W", "[N/A]", 1), SMILog{GPUs: []int{0}})
	assert.True(t, inside.PublicationValid)
	assert.Equal(t, "1750", shown(inside.Windows[0].TotalGPUEnergyJ))
	assert.Equal(t, 1, *inside.DroppedRows)
	assert.Equal(t, []string{"power_samples_lost"}, inside.Warnings)
	assert.Contains(t, fmt.Sprint(inside.Notes), "InferenceX would refuse this log")

	outside := mustJudgeSMI(t, strings.Replace(smiLog(), "250.00 W", "[Unknown Error]", 1), SMILog{GPUs: []int{0}})
	assert.Equal(t, 1, *outside.DroppedRows)
	assert.Empty(t, outside.Notes)
}

func TestATornLastRowIsNoReading(t *testing.T) {
	log := "timestamp, index, power.draw\n" + rounds(0, 12, func(second int) string { return fmt.Sprintf("TIME, 0, %d\n", near(512, second)) })

	report := mustJudgeSMI(t, log+stamp(13, tokyo)+", 0, 5", SMILog{})
	assert.Equal(t, 1, *report.DroppedRows)
	assert.Equal(t, []string{"measurement_window_not_bracketed"}, report.Reasons)
}

func TestALogThatDoesNotCoverItsWindow(t *testing.T) {
	onlyFirst := func(int) string { return "TIME, 0, 300 W, 30\n" }
	for want, log := range map[string]string{
		"the first reading of GPU 0 of the log comes 1.50 s after the window starts": rounds(4, 15, steadyPair),
		"comes 0.50 s before the window ends":                                        rounds(0, 12, steadyPair),
		"GPU 1 of the log has no reading for 4.00 s":                                 rounds(0, 5, steadyPair) + rounds(9, 15, steadyPair),
		"though other GPUs cover it":                                                 rounds(0, 6, steadyPair) + rounds(7, 15, onlyFirst),
		"GPU 1 of the log has no power reading":                                      laidOut("", "TIME, 0, {watts} W, 30\nTIME, 1, [N/A], 30\n"),
	} {
		report := mustJudgeSMI(t, smiHeader+log, SMILog{})
		assert.Contains(t, fmt.Sprint(report.Details), want)
		assert.False(t, report.PublicationValid || report.Windows[0].PowerValid, want)
		assert.Equal(t, "- -", shown(report.Windows[0].TotalGPUEnergyJ, report.Windows[0].EstimatedTotalGPUEnergyJ), want)
	}
}

func TestTwoCardsUnderOneName(t *testing.T) {
	pair := func(header, first, other string, apartS float64) string {
		return header + rounds(0, 15, func(second int) string {
			later := strings.ReplaceAll(other, "TIME", stamp(float64(second)+apartS, tokyo))
			return fmt.Sprintf(first, near(300, second)) + fmt.Sprintf(later, near(200, second))
		})
	}
	const byUUID = "timestamp, index, uuid, power.draw\n"
	var fourInTurn strings.Builder
	fourInTurn.WriteString("timestamp, power.draw\n")
	for row := range 4 * 160 {
		fmt.Fprintf(&fourInTurn, "%s, %d\n", stamp(float64(row/4)/10+float64(row%4)*0.02, tokyo), 500+row%7)
	}
	named := pair(byUUID, "TIME, 0, GPU-aa, %d\n", "TIME, 0, GPU-bb, %d\n", 0)

	for name, c := range map[string]struct{ log, told string }{
		"with UUIDs":          {named, "GPU 0 of gpu.csv is two cards, GPU-aa and GPU-bb"},
		"with UUIDs, in turn": {pair(byUUID, "TIME, 0, GPU-aa, %d\n", "TIME, 0, GPU-bb, %d\n", 0.5), "is two cards"},
		"at one time":         {pair(smiHeader, "TIME, 0, %d, 30\n", "TIME, 0, %d, 30\n", 0), "GPU 0 of gpu.csv has 2 rows at a time"},
		"one after the other": {pair(smiHeader, "TIME, 0, %d, 30\n", "TIME, 0, %d, 30\n", 0.004), "GPU 0 of gpu.csv has 2 rows at a time"},
		"with equal watts":    {laidOut(smiHeader, "TIME, 0, 300, 30\n"), "has 2 rows at a time"},
		"at their own pace":   {pair(smiHeader, "TIME, 0, %d, 30\n", "TIME, 0, %d, 30\n", 0.3), "GPU 0 of gpu.csv has 2 rows at a time"},
		"four in a fast log":  {fourInTurn.String(), "has 4 rows at a time, and no column"},
		"without any name":    {pair("timestamp, power.draw\n", "TIME, %d\n", "TIME, %d\n", 0.02), "no column says which GPU"},
		"two logs in one":     {oneGPU(300) + oneGPU(200), "if the logs of several nodes were joined"},
		"one card twice":      {pair(byUUID, "TIME, 0, GPU-aa, %d\n", "TIME, 1, GPU-aa, %d\n", 0), "are one card, GPU-aa"},
	} {
		p := overTenSeconds(t, files{"gpu.csv": c.log}, PowerLogs{})
		assert.Equal(t, []string{"- invalid"}, p.energies(), name)
		assert.Contains(t, p.warnings(), c.told, name)
		assert.False(t, p.Windows[0].PowerValid || mustJudgeSMI(t, c.log, SMILog{}).Windows[0].PowerValid, name)
	}

	even := overTenSeconds(t, files{"gpu.csv": pair(smiHeader, "TIME, 0, %d, 30\n", "TIME, 0, %d, 30\n", 0.5)}, PowerLogs{})
	assert.Contains(t, even.warnings(), "repeat a pattern of 2", "one card may swing so too")

	rescued := overTenSeconds(t, files{"gpu.csv": named}, PowerLogs{GPUs: []string{"GPU-aa,GPU-bb"}})
	assert.Equal(t, []string{"5000 measured"}, rescued.energies())
}

func TestUnevenRowsAreOneCard(t *testing.T) {
	for name, stepsS := range map[string][]float64{
		"long and short":  {0.5, 1.5},
		"stalls":          {0.1, 0.1, 0.1, 2, 0.1, 2, 0.1, 0.1, 0.1, 0.1, 0.1, 2},
		"a hundred hertz": {0.01},
	} {
		log := smiHeader
		for i, second := 0, 0.0; second < 16; i++ {
			log += fmt.Sprintf("%s, 0, %.2f W, 30\n", stamp(second, tokyo), 100+10*second)
			second += stepsS[i%len(stepsS)]
		}
		assert.Equal(t, []string{"1750 measured"}, overTenSeconds(t, files{"gpu.csv": log}, PowerLogs{}).energies(), name)
	}
}

func TestALogThatAsksFasterThanTheSensorIsNotStale(t *testing.T) {
	log := smiHeader
	for tick := range 16 * 20 {
		log += fmt.Sprintf("%s, 0, %d W, 30\n", stamp(float64(tick)/20, tokyo), near(300, tick/20))
	}
	assert.Equal(t, []string{"3000 measured"}, overTenSeconds(t, files{"gpu.csv": log}, PowerLogs{}).energies())
}
