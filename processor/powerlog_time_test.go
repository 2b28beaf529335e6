package processor

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestALogThatMissesByWholeHoursSuggestsTheZone(t *testing.T) {
	for want, c := range map[string]struct{ written, read *time.Location }{
		"were read as +00:00: it would fit with --timezone +09:00": {tokyo, time.UTC},
		"were read as +09:00: it would fit with --timezone -08:00": {time.FixedZone("", -8*3600), tokyo},
		"it would fit with --timezone +05:30":                      {time.FixedZone("", 5.5*3600), time.UTC},
	} {
		log := smiHeader + rounds(0, 15, func(second int) string {
			return strings.ReplaceAll(steadyPair(second), "TIME", stamp(float64(second), c.written))
		})
		report := mustJudgeSMI(t, log, SMILog{Zone: c.read})
		require.Len(t, report.Details, 1, "it is told once, and not for each GPU")
		assert.Contains(t, report.Details[0].Message, want)
		assert.Equal(t, "measurement_window_not_bracketed", report.Details[0].Code)
	}

	anotherDay := mustJudgeSMI(t, smiHeader+rounds(200_000, 200_015, steadyPair), SMILog{})
	assert.NotContains(t, anotherDay.Details[0].Message, "--timezone")
	assert.Contains(t, anotherDay.Details[0].Message, "check that the log is of this run")
}

func TestLogsAcrossAChangeOfTheClocks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	autumn := time.Date(2027, time.October, 31, 1, 0, 0, 0, time.UTC) // 03:00 becomes 02:00
	spring := time.Date(2027, time.March, 28, 1, 0, 0, 0, time.UTC)

	for name, c := range map[string]struct {
		change   time.Time
		from, to int            // seconds after the change
		zone     *time.Location // nil for that of a capture
		captured int            // when the capture began
		windows  []int
	}{
		"summer time ends":            {autumn, -3700, 3700, berlin, 0, []int{-3650, -1800, -5, 1800, 3650}},
		"it begins":                   {spring, -100, 100, berlin, 0, []int{-50, -5, 50}},
		"within the first hour":       {autumn, -2000, -1900, berlin, 0, []int{-1950}},
		"within the second":           {autumn, 1600, 1700, berlin, 0, []int{1650}},
		"on from the second":          {autumn, 3500, 3700, berlin, 0, []int{3550, 3650}},
		"the summer's offset":         {autumn, -100, 100, time.FixedZone("", 7200), 0, []int{-50, -5, 50}},
		"the winter's offset":         {autumn, -100, 100, time.FixedZone("", 3600), 0, []int{-50, -5, 50}},
		"a capture from before":       {autumn, -7300, 7300, nil, -7000, []int{-5, 50}},
		"a capture from after":        {autumn, -4000, 9000, nil, 3700, []int{3800}},
		"a capture in the springtime": {spring, -100, 100, nil, -90, []int{-50, -5, 50}},
	} {
		origin := int(c.change.Unix() - epoch)
		// Power rises by a watt every 100 s, so that an hour's error shows.
		watts := func(second int) float64 { return 300 + float64(second-origin)/100 }
		fs := files{"gpu.csv": smiHeader + rounds(origin+c.from, origin+c.to, func(second int) string {
			return fmt.Sprintf("%s, 0, %.2f W, 30\n", time.Unix(epoch+int64(second), 0).In(berlin).Format(smiTime), watts(second))
		})}

		if c.zone == nil {
			began := c.change.Add(time.Duration(c.captured) * time.Second).In(berlin)
			_, offset := began.Zone()
			fs["capture.json"] = testkit.JSON(t, schema.Capture{StartedNS: began.UnixNano(), StoppedNS: new(began.UnixNano() + 2e13), UTCOffsetS: offset})
		}

		var runs []result
		var want []string
		for _, start := range c.windows {
			runs = append(runs, between(float64(origin+start), float64(origin+start+10)))
			want = append(want, shown(new(10*watts(origin+start+5)))+" measured")
		}

		in := loggedInput(fs.withResults(t, runs...).write(t), PowerLogs{})
		in.Zone = c.zone
		assert.Equal(t, want, processInput(t, in).energies(), name)
	}
}

func TestAChangeOfTheClocksThatTheRowsDoNotSettle(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	origin := int(time.Date(2027, time.October, 31, 1, 0, 0, 0, time.UTC).Unix() - epoch)
	rows := func(from, to, watts int) string {
		return rounds(origin+from, origin+to, func(second int) string {
			return fmt.Sprintf("%s, 0, %d W, 30\n", time.Unix(epoch+int64(second), 0).In(berlin).Format(smiTime), near(watts, second))
		})
	}
	over := func(log string, zone *time.Location, starts ...int) processed {
		var runs []result
		for _, start := range starts {
			runs = append(runs, between(float64(origin+start), float64(origin+start+10)))
		}
		in := loggedInput(files{"gpu.csv": smiHeader + log}.withResults(t, runs...).write(t), PowerLogs{})
		in.Zone = zone
		return processInput(t, in)
	}

	for _, resumed := range []int{650, 2400} { // before 02:13, at which it paused, and after
		p := over(rows(-3000, -2800, 300)+rows(resumed, resumed+100, 500), berlin, -2900, resumed+20)
		assert.Equal(t, []string{"3000 measured", "5000 measured"}, p.energies(), resumed)
	}

	p := over(rows(-100, 7300, 300), time.FixedZone("", 3600), 5000)
	assert.Equal(t, []string{"- invalid"}, p.energies())
	assert.Contains(t, p.warnings(), "may be that of either side: give the zone's name")
}

func TestARunEndsWithItsLastGPU(t *testing.T) {
	// Eight GPUs work from second 20 to 68, and one goes on to 80.
	log := "timestamp, index, power.draw, utilization.gpu\n" + rounds(0, 100, func(second int) (rows string) {
		for gpu := range 8 {
			percent := 0
			if second > 20 && (second <= 68 || (gpu == 0 && second <= 80)) {
				percent = 60
			}
			rows += fmt.Sprintf("TIME, %d, %d, %d\n", gpu, near(100+5*percent, second), percent)
		}
		return rows
	})
	run := lasting(50).with(result{"date": time.Unix(epoch+85, 0).In(tokyo).Format("20060102-150405"), "backend": "vllm"})

	w := processInput(t, loggedInput(files{"gpu.csv": log}.withResults(t, run).write(t), PowerLogs{})).Windows[0]
	assert.InDelta(t, ns(80), *w.EndNS, 1e9**w.BoundsUncertaintyS)
}

// logOfOneRun is a log from second 0 to 120 of a GPU that works from 50.3 to 80.3, and takes 15,000 J for it. Its readings are means of a second.
func logOfOneRun(columns string, restW float64) string {
	const busyW = 500
	return "timestamp, index, power.draw, " + columns + "\n" + rounds(0, 120, func(second int) string {
		share := max(0, min(float64(second), 80.3)-max(float64(second-1), 50.3))
		return fmt.Sprintf("TIME, 0, %.2f, %.0f\n", restW+share*(busyW-restW)+float64(near(0, second)), 100*share)
	})
}

func TestWithoutServersTheLogPlacesARunThatHasNoBounds(t *testing.T) {
	saved := result{"date": time.Unix(epoch+95, 0).In(tokyo).Format("20060102-150405"), "backend": "vllm"}
	run := lasting(30).with(saved)

	for name, log := range map[string]string{
		"by its power":       logOfOneRun("fan.speed", 100),
		"by its utilization": logOfOneRun("utilization.gpu", 400),
	} {
		p := processInput(t, loggedInput(files{"gpu.csv": log}.withResults(t, run).write(t), PowerLogs{}))
		w, energy := p.Windows[0], p.figure("", "total_gpu_energy_j")

		assert.Equal(t, "power_log estimated", *w.BoundsSource+" "+energy.Grade, name)
		assert.InDelta(t, ns(80.3), *w.EndNS, 1e9**w.BoundsUncertaintyS, name)
		assert.InDelta(t, 2, *w.BoundsUncertaintyS, 0.5, name)
		assert.Less(t, *energy.Low, 15_000.0, name)
		assert.Greater(t, *energy.High, 15_000.0, name)
		assert.Contains(t, fmt.Sprint(p.Notes), "the power log places them to within", name)
	}

	flat := files{"gpu.csv": logOfOneRun("fan.speed", 400)}
	p := processInput(t, loggedInput(flat.withResults(t, run).write(t), PowerLogs{}))
	assert.Equal(t, []string{"- invalid"}, p.energies())
	assert.Contains(t, p.warnings(), "nor does the power log show work")

	// A command that was watched holds its run, whatever the log shows.
	dir := files{"gpu.csv": logOfOneRun("fan.speed", 400)}.write(t)
	record(t, dir, call{from: 44, to: 84, concurrency: 4, result: lasting(30)})
	energy := processInput(t, Input{Dir: dir, Zone: tokyo, PowerLogs: PowerLogs{Files: []string{"gpu.csv"}}}).figure("", "total_gpu_energy_j")
	assert.Equal(t, "estimated", energy.Grade)
	assert.Less(t, *energy.Low, 15_000.0)
	assert.GreaterOrEqual(t, *energy.High, 14_950.0, "the readings lag by half a second")
}
