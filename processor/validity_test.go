package processor

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func TestAWindowIsValidWithAtMostOnePercentOfFailures(t *testing.T) {
	for name, c := range map[string]struct {
		counts  result
		warning string
	}{
		"none":         {result{"completed": 100, "failed": 0}, ""},
		"one in 100":   {result{"completed": 99, "failed": 1}, ""},
		"unknown":      {result{"completed": 100, "failed": nil}, ""},
		"one in 99":    {result{"completed": 98, "failed": 1}, "1 of 99 requests failed"},
		"by the total": {result{"completed": 24, "failed": nil, "num_prompts": 64}, "40 of 64 requests failed"},
		"all":          {result{"completed": 0, "failed": 7, "total_input_tokens": 0, "total_output_tokens": 0}, "every request failed, all 7"},
	} {
		p := process(t, swept(t, around(between(2, 12).rate(2).with(c.counts))).LogDir)
		w := p.Windows[0]
		assert.Equal(t, c.warning == "", w.Valid, name)
		if c.warning == "" {
			assert.Empty(t, p.Warnings, name)
			continue
		}

		require.Len(t, p.Warnings, 1, name)
		assert.Contains(t, p.Warnings[0], "rate=2: "+c.warning, name)
		for _, row := range testkit.Rows[schema.FigureRow](t, p.out, "figures.parquet") {
			assert.Equal(t, "invalid requests_failed", row.Grade+" "+strings.Join(row.Reasons, ","), "%s: %s", name, row.Figure)
		}
	}
}

func TestWindowsThatOverlapKeepOnlyTheClientsFigures(t *testing.T) {
	pkg := swept(t, around(between(2, 12).concurrency(2)), around(between(8, 18).concurrency(4)), around(between(18, 28).concurrency(8)))
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(60, bodies{"agg-0": steady}))
	p := process(t, pkg.LogDir)

	assert.Equal(t, []bool{true, true, true}, p.validity())
	assert.Equal(t, []string{"invalid", "invalid", "measured"}, p.energyGrades(), "the third only touches the second")
	figures := p.figuresOf(p.Windows[0])
	assert.Equal(t, "50 - - tokens/s measured", described(figures["client_output_tokens_per_s"]))
	assert.Equal(t, "500 500 500 tokens invalid windows_overlap", described(figures["server_output_tokens"]))
	assert.Equal(t, "2000 - - J invalid windows_overlap", described(figures["total_gpu_energy_j"]))

	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], "c=2: it overlaps c=4 by 4.0 s")
	assert.Contains(t, p.Warnings[0], "likewise in c=4")
}

func TestAClientThatFailedBesideAWindowOverlapsIt(t *testing.T) {
	for grade, failed := range map[string]call{
		"invalid":  {from: 5, to: 9},
		"measured": {from: 5, to: 5.5}, // too soon to have sent anything
	} {
		p := process(t, swept(t, around(between(2, 12).concurrency(4)), failed).LogDir)
		assert.Equal(t, []string{"r-2", "c=4"}, p.names())
		assert.Equal(t, grade, p.energyGrades()[1])
	}
}

func TestTheGradeOfEnergy(t *testing.T) {
	for name, c := range map[string]struct {
		gpu      powerkit.GPU
		from, to float64
		want     string
	}{
		"sound":        {powerkit.Flickering(200), 2, 22, "4000 - - J measured"},
		"stale":        {powerkit.Steady("agg", 200), 2, 22, "4000 4000 4000 J estimated power_readings_stale"},
		"one reading":  {powerkit.Flickering(200), 2.5, 3.5, "200.5 199 201 J estimated few_power_readings"},
		"all are zero": {powerkit.Steady("agg", 0), 2, 22, "0 0 0 J invalid power_zero"},
	} {
		p := process(t, sweptWith(t, c.gpu, around(between(c.from, c.to).rate(2))).LogDir)
		energy := p.figure("", "total_gpu_energy_j")
		assert.Equal(t, c.want, described(energy), name)
		assert.Equal(t, energy.Grade, *p.Windows[0].EnergyGrade, name)
		assert.Equal(t, energy.Grade == "measured", p.Windows[0].PowerValid, "%s: the window is outside the package", name)
	}
}

func TestEnergyIsMeasuredWhateverThePackageExpects(t *testing.T) {
	pkg := powerkit.New(t, 60, []powerkit.GPU{powerkit.Flickering(200)})
	pkg.Manifest.ExpectedWindows = []schema.ExpectedWindow{{BenchmarkType: "custom", Concurrency: 8}}
	record(t, pkg.LogDir, around(between(2, 12).concurrency(4)))

	p := process(t, pkg.Seal().LogDir)
	assert.False(t, p.Power.PublicationValid)
	assert.Equal(t, "2000 - - J measured", described(p.figure("", "total_gpu_energy_j")))
	assert.Contains(t, p.PowerShortfalls, "c=8 has no window")
}

func TestThePackageFollowsAResultWhoseCountsWereEdited(t *testing.T) {
	pkg := swept(t, around(between(2, 12).concurrency(4)))
	pkg.Edit("results/r.json", `"total_output_tokens":500`, `"total_output_tokens":400`)
	assert.Equal(t, "5", shown(judge(t, Input{Dir: pkg.LogDir}).Windows[0].JoulesPerOutputToken))

	pkg.Edit("results/r.json", `"total_output_tokens":400`, `"total_output_tokens":0`)
	assert.Equal(t, []string{"invalid_token_counts"}, judge(t, Input{Dir: pkg.LogDir}).Windows[0].Reasons)
}

func TestWhatRequirePowerAsksOfEachLoad(t *testing.T) {
	failed := call{from: 14, to: 18, concurrency: 4}
	crashed := call{from: 14, to: 18, command: "at 16"}
	running := func(command string) call {
		c := around(between(20, 30).concurrency(16))
		c.command = command
		return c
	}
	tooShort := around(between(40.2, 40.8).rate(2))
	for name, c := range map[string]struct {
		calls []call
		want  string
	}{
		"only rates":             {[]call{around(between(2, 12).rate(2))}, ""},
		"no window":              {nil, "there is no window"},
		"failed and run again":   {[]call{failed, around(between(20, 30).concurrency(4))}, ""},
		"a later one failed":     {[]call{around(between(2, 12).concurrency(4)), failed}, ""},
		"failed for good":        {[]call{around(between(2, 12).concurrency(2)), failed}, "c=4 did not complete"},
		"the same command again": {[]call{crashed, running("at 16")}, ""},
		"the next command":       {[]call{crashed, running("at 32")}, "r did not complete"},
		"the last is unsound":    {[]call{around(between(2, 12).rate(2)), tooShort}, "rate=2 #2 has no valid power: few_power_readings"},
		"the first is unsound":   {[]call{tooShort, around(between(42, 52).rate(2))}, ""},
	} {
		shortfalls := process(t, swept(t, c.calls...).LogDir).PowerShortfalls
		if c.want == "" {
			assert.Empty(t, shortfalls, name)
		} else {
			assert.Contains(t, shortfalls, c.want, name)
		}
	}
}

func TestADamagedRecordCostsOnlyItsWindow(t *testing.T) {
	pkg := swept(t, around(between(2, 12).rate(1)), around(between(20, 30).rate(2)))
	require.NoError(t, os.Truncate(pkg.Path("windows/r.json"), 100))

	p := process(t, pkg.LogDir)
	assert.Equal(t, []string{"rate=2"}, p.names())
	assert.Equal(t, "windows/r.json is damaged, so its window may be missing: restore the file, or give the client's result with --result", p.warnings())
}

func TestARecordOfALaterVersionIsRefused(t *testing.T) {
	pkg := swept(t, around(between(2, 12).rate(1))).Edit("windows/r.json", `"schema_version": 1`, `"schema_version": 2`)

	_, err := Process(t.Context(), Input{Dir: pkg.LogDir}, t.TempDir())
	var newer *schema.VersionError
	require.ErrorAs(t, err, &newer)
	assert.ErrorContains(t, err, "r.json")
}
