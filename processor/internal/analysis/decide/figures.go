package decide

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// The figures that decisions use by name.
const (
	throughput       = "output_tokens_per_s"
	throughputPerGPU = "output_tokens_per_s_per_gpu"
	clientThroughput = "client_output_tokens_per_s"
	interactivity    = "interactivity_tokens_per_s"
	energy           = "joules_per_output_token"
	watts            = "avg_total_gpu_power_w"
	gpus             = "gpus"
	cost             = schema.CostFigure
)

// latencies are those that are always given: to the first token, and per token.
var latencies = []string{"client_ttft_p50_s", "client_ttft_p99_s", "client_tpot_p50_s", "client_tpot_p99_s"}

// costFigure comes from prices, and so is not in the table of figures.
var costFigure = &figure.Figure{Name: cost, Better: figure.Lower, Scope: figure.Deployment}

func figureNamed(name string) *figure.Figure {
	if name == cost {
		return costFigure
	}
	return figure.Named(name)
}

var titles = map[string]string{
	throughput:       "output tokens/s",
	throughputPerGPU: "tokens/s per GPU",
	interactivity:    "tokens/s per user",
	energy:           "J/output token",
	cost:             "cost per million tokens",
}

// clientLatency matches the name of one, such as client_ttft_p99_s, and captures its two short parts.
var clientLatency = regexp.MustCompile(`^client_(ttft|tpot|itl|e2e)_(.+)_s$`)

// titleOf returns how tables and messages call a figure.
func titleOf(name string) string {
	if parts := clientLatency.FindStringSubmatch(name); parts != nil {
		return strings.ToUpper(parts[1]) + " " + parts[2]
	}
	if clientLatency.MatchString("client_" + name) {
		return "servers' " + titleOf("client_"+name)
	}
	return cmp.Or(titles[name], name)
}

func titlesOf(names []string) (list []schema.FigureTitle) {
	for _, name := range names {
		list = append(list, schema.FigureTitle{Name: name, Title: titleOf(name), Unit: figureNamed(name).Unit})
	}
	return list
}

// shortName returns ttft_p99 for client_ttft_p99_s, and any other name as it is.
func shortName(name string) string { return clientLatency.ReplaceAllString(name, "${1}_$2") }

// findFigure takes a name that a user typed. Beside those of the table, it may be one of others.
func findFigure(typed string, others ...string) (*figure.Figure, error) {
	if slices.Contains(others, typed) {
		return figureNamed(typed), nil
	}

	f := figure.Find(typed)
	if latency := "client_" + typed + "_s"; f == nil && clientLatency.MatchString(latency) {
		f = figure.Find(latency)
	}

	switch {
	case f == nil:
		near := nearNames(typed, append(figure.Names(figure.Deployment), others...))
		return nil, fmt.Errorf("%q is no figure: the nearest are %s; docs/reference/figures.md has them all",
			typed, strings.Join(near, ", "))
	case f.Scope&figure.Deployment == 0:
		return nil, fmt.Errorf("%s is a figure of single workers: name one of the deployment, from docs/reference/figures.md", typed)
	}
	return f, nil
}

// everydayWords stand for figures whose names do not hold them.
var everydayWords = map[string]string{
	"throughput": throughput,
	"energy":     energy,
	"latency":    "ttft_p99",
}

// resultKey matches a latency as clients' results spell it, such as p99_ttft_ms, and captures its two parts.
var resultKey = regexp.MustCompile(`^(p\d+|mean)_(ttft|tpot|itl|e2e).*`)

// nearNames returns first the names that hold what was typed, and then those that take the fewest edits.
func nearNames(typed string, names []string) []string {
	const listed = 4
	const longest = 100 // bounds the work

	typed = strings.ToLower(typed[:min(len(typed), longest)])
	typed = resultKey.ReplaceAllString(strings.TrimSuffix(typed, "_ms"), "${2}_$1")
	typed = cmp.Or(everydayWords[typed], typed)

	distances := map[string]int{}
	var candidates []string
	for _, name := range names {
		short := shortName(name)
		distances[short] = min(levenshtein.ComputeDistance(typed, short), levenshtein.ComputeDistance(typed, name))
		if !strings.Contains(name, typed) {
			distances[short] += longest
		}
		candidates = append(candidates, short)
	}

	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return candidates[:listed]
}
