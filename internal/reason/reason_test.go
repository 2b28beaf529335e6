package reason

import (
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// figures stands in for a window's figures. The low bound of x is under "x low".
type figures map[string]float64

func (f figures) Value(name string) float64 {
	if value, known := f[name]; known {
		return value
	}
	return math.NaN()
}

func (f figures) Low(name string) float64 { return f.Value(name + " low") }

func (figures) Impossible() []string { return nil }

func TestEveryRowIsWhole(t *testing.T) {
	for _, r := range table {
		assert.Same(t, r, Of(r.Code), "%s stands twice", r.Code)
		assert.Regexp(t, `^[a-z{][a-z_}]+$`, r.Code)
		assert.NotZero(t, r.Kind, r.Code)
		assert.Regexp(t, `^[a-z-].*[^.]$`, r.Meaning, r.Code)
		assert.Regexp(t, `^[a-z-].*[^.]$`, r.Remedy, r.Code)

		assert.NotContains(t, []Severity{r.Servers, r.Client}, Estimates, "%s: only energy has estimates", r.Code)
		assert.True(t, r.Basis == "" || r.Energy == Estimates || r.AllowsEstimate, "%s: a basis is that of an estimate", r.Code)
		if r.Kind == MetricsFault {
			assert.Equal(t, Invalidates, r.Servers, r.Code)
		}
		if r.Kind == Finding {
			assert.Zero(t, r.Servers+r.Client+r.Energy, "%s: a finding changes no grade", r.Code)
		}
		if r.WindowRule != nil || r.WorkerRule != nil {
			assert.Contains(t, []Kind{MetricsFault, Warning, Finding}, r.Kind, "%s: the verdicts on power keep their released rules", r.Code)
			assert.NotEqual(t, Estimates, r.Energy, "%s: a rule gives no bounds for an estimate", r.Code)
		}
	}
}

func TestEveryReleasedCodeHasARow(t *testing.T) {
	source := testkit.Read(t, testkit.Root("schema", "reasons.go")) + testkit.Read(t, testkit.Root("schema", "windows.go"))
	constants := regexp.MustCompile(`(?m)^\t\w+ += "(\w+)"`).FindAllStringSubmatch(source, -1)
	require.Greater(t, len(constants), 60)
	for _, constant := range constants {
		assert.NotEmpty(t, Of(constant[1]).Meaning, constant[1])
	}
}

// A manifest with any other code is refused by the upstream validators.
func TestTheContractsClasses(t *testing.T) {
	assert.Len(t, InContract(FromFiles), 22)
	assert.Len(t, InContract(Dropped), 9)
	assert.Len(t, InContract(Lifecycle), 8)
}

func TestAMessageEndsInItsRemedy(t *testing.T) {
	assert.Equal(t, schema.Detail{Code: "power_samples_lost", Message: "2 lost: see scrape_errors.jsonl"}, SamplesLost.Detailf("%d lost", 2))
	assert.Equal(t, schema.Detail{Code: "expected_device_missing", Message: "none: name the workers' GPUs in the job"}, NoDeviceExpected.Detailf("none"))
	assert.Equal(t, "no server was scraped", MetricsMissing.Detail().Message)
}

func TestAnUnknownCodeDoesNothing(t *testing.T) {
	codes := []string{"from_elsewhere", "scrape_gap", "manifest_missing"}
	assert.Equal(t, []string{"scrape_gap"}, With(Invalidates, Servers, codes))
	assert.Equal(t, []string{"manifest_missing"}, With(Invalidates, Energy, codes))
}

func TestRulesAreAskedForTheirOwnScope(t *testing.T) {
	rows := []*Reason{{
		Code: "{role}_odd", Kind: Warning, Remedy: "look",
		WorkerRule: func(f Facts) string { return f.Worker + " is odd" },
	}, {
		Code: "quiet", Kind: Warning, Remedy: "listen",
		WindowRule: func(Facts) string { return "" },
	}, {
		Code: "short", Kind: MetricsFault, Remedy: "run longer",
		WindowRule: func(Facts) string { return "it is short" },
	}}
	all := func(*Reason) bool { return true }

	assert.Equal(t, []schema.Detail{{Code: "short", Message: "it is short: run longer"}}, apply(rows, Facts{}, all))
	assert.Equal(t, []schema.Detail{{Code: "agg_odd", Message: "agg-0 is odd: look"}}, apply(rows, Facts{Role: "agg", Worker: "agg-0"}, all))
}

func TestFindingsAtTheirThresholds(t *testing.T) {
	for name, c := range map[string]struct {
		role    string
		figures figures
		want    []string
	}{
		"nothing known":            {"frontend", figures{}, nil},
		"a full cache":             {"decode", figures{"kv_usage_max": 0.9, "preemptions": 0.5}, []string{"kv_cache_full"}},
		"full, without preemption": {"decode", figures{"kv_usage_max": 1, "preemptions": 0.4}, nil},
		"a quarter waits":          {"prefill", figures{"waiting": 1, "running": 3}, []string{"prefill_queue"}},
		"less than a quarter":      {"prefill", figures{"waiting": 1, "running": 3.1}, nil},
		"transfers count":          {"decode", figures{"waiting": 0.5, "transfer_waiting": 0.5}, []string{"decode_queue"}},
		"a slow loop":              {"frontend", figures{"event_loop_delay_p99_s low": 0.05}, []string{"frontend_stalled"}},
		"a stall per 10 s":         {"frontend", figures{"event_loop_stalls": 3}, []string{"frontend_stalled"}},
		"fewer stalls":             {"frontend", figures{"event_loop_stalls": 2.9}, nil},
		"stalls of a worker":       {"agg", figures{"event_loop_stalls": 3}, nil},
	} {
		found := Findings(Facts{Role: c.role, Worker: c.role + "-0", DurationS: 30, Figures: c.figures})
		assert.ElementsMatch(t, c.want, schema.Codes(found...), name)
	}
}
