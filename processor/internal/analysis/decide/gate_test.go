package decide

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

func one(w window) []window { return []window{w} }

// gateCase expects at most one failure and one warning, each by a part of its text.
type gateCase struct {
	old, later       []window
	failure, warning string
}

func (c gateCase) check(t *testing.T, figures ...string) {
	comparison := gated(t, c.old, c.later, figures...)
	expectOne := func(part string, texts []string) {
		if part == "" {
			assert.Empty(t, texts)
			return
		}
		require.Len(t, texts, 1)
		assert.Contains(t, texts[0], part)
	}

	expectOne(c.failure, comparison.Failures)
	expectOne(c.warning, comparison.Warnings)
	if c.failure == "" {
		assert.Contains(t, comparison.Answer, "The gate passes")
	} else {
		assert.Contains(t, comparison.Answer, "The gate fails")
	}
}

func TestTheDefaultGate(t *testing.T) {
	sound := at(8, 100)
	measured := one(sound.joules(1))
	estimate := func(value float64) []window { return one(sound.estimating(energy, value, value-0.01, value+0.01)) }
	outsidePackage := sound.with(energy, 1).changed(func(row *schema.WindowRow) { row.PowerReasons = []string{schema.WindowDuplicate} })
	stale := func(value float64) []window { return one(sound.joules(value).estimating(energy, value, value, value)) }
	ofFirstRelease := sound.withInvalid(energy, 1, schema.WindowDuplicate).changed(func(row *schema.WindowRow) { row.Attempt = nil })
	captured := sound.changed(func(row *schema.WindowRow) { row.MetricsValid = true })
	const leftOut = "is left out"

	for name, c := range map[string]gateCase{
		"better":               {old: measured, later: one(at(8, 150).joules(0.5))},
		"exactly at the limit": {old: measured, later: one(at(8, 95).joules(1.05))},
		"slower":               {old: one(sound), later: repeats(94.9), failure: "at c=8, output tokens/s changed by -5.1% in new"},
		"hungrier":             {old: measured, later: one(sound.joules(1.051)), failure: "J/output token changed by +5.1%"},
		"only more latency":    {old: one(sound.with(ttftP99, 1)), later: one(sound.with(ttftP99, 9)), warning: "+800.0% in new, but latency"},

		"surely slower":           {old: repeats(99, 100, 101), later: repeats(89, 90, 91), failure: "changed by -10.0%"},
		"surely a little slower":  {old: repeats(99.9, 100, 100.1), later: repeats(96.9, 97, 97.1)},
		"perhaps slower":          {old: repeats(80, 100, 120), later: repeats(70, 90, 110), warning: "run more repeats"},
		"slower in a lone repeat": {old: repeats(90, 110), later: repeats(50), failure: "changed by -50.0%"},

		"energy is lost":                 {old: measured, later: one(sound), failure: "is valid in old, and in new not measured"},
		"energy becomes estimated":       {old: measured, later: estimate(1), failure: "in new only an estimate"},
		"power_valid is lost":            {old: measured, later: one(outsidePackage), failure: schema.WindowDuplicate},
		"energy is gained":               {old: one(sound), later: measured},
		"an estimate is not gated":       {old: estimate(1), later: estimate(1), warning: "energy is not gated"},
		"nor when it is much worse":      {old: estimate(1), later: estimate(2), warning: "changed by +100.0% in new, which is past the limit"},
		"nor with power_valid":           {old: stale(1), later: stale(2), warning: "it is an estimate in old"},
		"one estimate among the first's": {old: append(stale(1), measured...), later: one(sound.joules(2)), failure: "changed by +100.0%"},
		"one among the other's":          {old: measured, later: append(stale(1), measured...)},
		"old tables of the same run":     {old: one(outsidePackage), later: one(ofFirstRelease), warning: "neither side has power_valid"},
		"old tables of a faulty run":     {old: measured, later: one(ofFirstRelease), failure: schema.WindowDuplicate},

		"a point is missing":    {old: []window{sound, at(16, 1)}, later: one(sound), failure: "c=16 of old is missing in new"},
		"a point is added":      {old: one(sound), later: []window{sound, at(16, 1)}},
		"another shape":         {old: one(sound), later: one(sound.shape(100, 10)), failure: "c=8 has another shape"},
		"other labels":          {old: one(sound), later: one(sound.labelled("warm")), failure: "is missing in new"},
		"a point turns invalid": {old: measured, later: one(sound.failing()), failure: "in new invalid: requests_failed", warning: leftOut},
		"it served nothing":     {old: []window{sound, at(16, 0)}, later: one(sound)},
		"it never was valid":    {old: []window{sound, at(16, 1).failing()}, later: one(sound), warning: leftOut},

		"the metrics turn invalid":    {old: one(sound), later: one(sound.withGap()), failure: "metrics of new are invalid: scrape_gap"},
		"the other has no capture":    {old: one(captured), later: one(sound), warning: "new has no capture"},
		"but not in every repeat":     {old: one(sound), later: []window{sound.withGap(), sound}},
		"the client's rate is lost":   {old: one(sound), later: one(sound.without(clientThroughput)), failure: "only the servers' rate"},
		"the first has no window":     {later: one(sound), failure: "nothing could be compared", warning: "old has no window"},
		"the first is not valid":      {old: one(sound.failing()), later: one(sound), failure: "nothing could be compared", warning: leftOut},
		"the first has only gaps":     {old: one(sound.withGap()), later: one(sound.withGap()), failure: "nothing sound could be compared"},
		"but has measured energy too": {old: one(sound.withGap().joules(1)), later: one(sound.withGap().joules(1))},
	} {
		t.Run(name, func(t *testing.T) { c.check(t) })
	}
}

func TestAGateThatPassesSaysWhatItRestsOn(t *testing.T) {
	sound := at(8, 100)
	failed := sound.failing()
	estimate := func(value float64) []window { return one(sound.estimating(energy, value, value, value)) }

	for answer, c := range map[string]gateCase{
		": no point is over 5% worse in output tokens/s.":                          {old: one(sound), later: one(sound.joules(1))},
		": no point is over 5% worse in output tokens/s or J/output token.":        {old: one(sound.joules(1)), later: one(sound.joules(1))},
		", but new at c=8 has only 1 valid repeat of 3.":                           {old: one(sound), later: []window{failed, sound, failed}},
		", but it leaves out an estimate of energy that is over 5% worse.":         {old: estimate(1), later: estimate(2)},
		", but only because noise may explain 1 change past 5%: run more repeats.": {old: repeats(80, 120), later: repeats(60, 100)},
	} {
		assert.Equal(t, "The gate passes"+answer, gated(t, c.old, c.later).Answer)
	}
}

func TestAGateOnNamedFigures(t *testing.T) {
	latency := func(seconds float64) []window { return one(at(8, 100).with(ttftP99, seconds)) }
	for name, c := range map[string]gateCase{
		"more latency":                            {old: latency(1), later: latency(1.06), failure: "TTFT p99 changed by +6.0%"},
		"less latency":                            {old: latency(1), later: latency(0.5)},
		"only less throughput":                    {old: latency(1), later: one(at(8, 10).with(ttftP99, 1))},
		"the figure is lost":                      {old: latency(1), later: repeats(100), failure: "and in new not measured"},
		"neither has it":                          {old: repeats(100), later: repeats(100), failure: "no point of old has a valid ttft_p99"},
		"only a point that served nothing has it": {old: one(at(16, 0).with(ttftP99, 1)), later: latency(1), failure: "no gated figure"},
		"a point lacks it": {
			old:     append(latency(1), at(16, 1)),
			later:   append(latency(1), at(16, 1)),
			warning: "at c=16, TTFT p99 is not gated",
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, "ttft_p99") })
	}

	gateCase{old: repeats(100), later: repeats(100), failure: "no point of old has a valid e2e_p90"}.check(t, throughput, "e2e_p90")
}

func TestAnEstimateIsGatedOnRequestByItsBounds(t *testing.T) {
	old := one(at(8, 100).estimating(energy, 1, 0.9, 1.1))
	gateCase{old: old, later: one(at(8, 100).estimating(energy, 1.2, 1.05, 1.3)), warning: "noise may explain it"}.check(t, energy)
	gateCase{old: old, later: one(at(8, 100).estimating(energy, 1.2, 1.15, 1.3)), failure: "changed by +20.0%"}.check(t, energy)
}

func TestARiseFromZeroIsPastAnyLimit(t *testing.T) {
	preempting := func(count float64) []window { return one(at(8, 100).with("preemptions", count)) }

	gateCase{old: preempting(0), later: preempting(0)}.check(t, "preemptions")
	gateCase{old: preempting(0), later: preempting(3), failure: "preemptions rose from 0 to 3"}.check(t, "preemptions")
	assert.Nil(t, changesIn(gated(t, preempting(0), preempting(3), "preemptions"), "preemptions")[0].ChangePercent)
}

func TestARepeatPastTheLastBucketLeavesNoMean(t *testing.T) {
	within := at(8, 100).with("ttft_p99_s", 1)
	beyond := at(8, 100).withRow(schema.FigureRow{Figure: "ttft_p99_s", Low: new(60.0), Grade: schema.GradeMeasured})

	const failure = "servers' TTFT p99 is valid in old, and in new past the last bucket"
	gateCase{old: one(within), later: []window{within, beyond}, failure: failure}.check(t, "ttft_p99_s")
}

func TestAGateRefusesFiguresThatItCannotJudge(t *testing.T) {
	for typed, says := range map[string]string{
		"ttft_p9x":     `"ttft_p9x" is no figure: the nearest are ttft_p90, ttft_p99,`,
		"TTFT":         "the nearest are ttft_p50, ttft_p90, ttft_p99, ttft_mean",
		"ttft_p99_ms":  "the nearest are ttft_p99,",
		"p99_tpot_ms":  "the nearest are tpot_p99,",
		"throughput":   "the nearest are output_tokens_per_s,",
		"":             `"" is no figure`,
		"running":      "running is neither better nor worse",
		"gpu_energy_j": "a figure of single workers",
	} {
		_, err := NewGate(5, []string{typed})
		require.ErrorContains(t, err, says)
	}
}
