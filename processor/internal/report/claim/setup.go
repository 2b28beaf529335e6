package claim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// setup says what was run.
func (t *teller) setup() string {
	return strings.TrimSpace(t.deployment() + " " + t.benchmark())
}

// deployment returns "" if nothing is known of it.
func (t *teller) deployment() string {
	servers := t.servers()
	gpus := t.gpus()
	model := t.Summary.Settings["model"]

	var text string
	switch {
	case servers != "" && model != "":
		text = fmt.Sprintf("The model “%s” ran on %s", model, servers)
	case servers != "":
		text = "The deployment had " + servers
	case model != "":
		text = fmt.Sprintf("The model was “%s”", model)
	case gpus != "":
		return "The deployment had " + gpus + "."
	default:
		return ""
	}

	if gpus != "" {
		text += ", with " + gpus
	}
	return text + "."
}

// servers gives a phrase such as "1 frontend and 2 decode workers (vllm)".
func (t *teller) servers() string {
	workers := map[string][]string{} // by role
	var engines []string
	for _, target := range t.Summary.Targets {
		if !schema.IsServerRole(target.Role) {
			continue
		}
		workers[target.Role] = append(workers[target.Role], cmp.Or(t.WorkerOf(target), target.Worker))
		if target.Engine != nil {
			engines = distinct.Append(engines, *target.Engine)
		}
	}

	var counts []string
	for _, role := range slices.SortedFunc(maps.Keys(workers), stats.CompareRoles) {
		noun := cmp.Or(roleNouns[role], role+" worker")
		counts = append(counts, reason.HowMany(len(distinct.Of(workers[role])), noun))
	}
	if len(engines) == 0 {
		return reason.ListWithAnd(counts)
	}
	return fmt.Sprintf("%s (%s)", reason.ListWithAnd(counts), reason.ListNames(engines))
}

var roleNouns = map[string]string{schema.RoleFrontend: "frontend", schema.RoleAgg: "aggregated worker"}

func (t *teller) gpus() string {
	most := 0.0
	for _, w := range t.Windows {
		most = maybe.Max(most, maybe.Of(w.GPUs))
	}

	switch {
	case most == 0:
		return ""
	case t.Summary.GPUModel == nil:
		return reason.HowMany(most, "GPU")
	}
	return fmt.Sprintf("%s (%s)", reason.HowMany(most, "GPU"), *t.Summary.GPUModel)
}

func (t *teller) benchmark() string {
	if len(t.Windows) == 0 {
		return "No run of a client was marked."
	}

	var clients []string
	var concurrencies, rates []float64
	for _, w := range t.Windows {
		if w.Client != nil {
			clients = distinct.Append(clients, *w.Client)
		}
		concurrencies = append(concurrencies, maybe.Of(w.Concurrency))
		rates = append(rates, maybe.Of(w.RequestRate))
	}

	text := "The client"
	if len(clients) > 0 {
		text += " (" + reason.ListNames(clients) + ")"
	}
	text += " made " + reason.HowMany(len(t.Windows), "measurement") + ", or " + windowNoun(len(t.Windows))

	var loads []string
	if list := listLoads(concurrencies); list != "" {
		loads = append(loads, "at concurrency "+list)
	}
	if list := listLoads(rates); list != "" {
		loads = append(loads, "at "+list+" requests a second")
	}
	if len(loads) > 0 {
		text += ", " + strings.Join(loads, ", and ")
	}
	return text + t.shapes() + "."
}

func windowNoun(count int) string {
	if count == 1 {
		return "“window”"
	}
	return "“windows”"
}

// listLoads leaves out those that are unknown, and gives only the ends of many.
func listLoads(loads []float64) string {
	loads = slices.DeleteFunc(loads, func(load float64) bool { return !maybe.Known(load) })
	slices.Sort(loads)

	var texts []string
	for _, load := range slices.Compact(loads) {
		texts = append(texts, fmt.Sprintf("%.6g", load))
	}
	if len(texts) > reason.MaxNamed {
		return texts[0] + " to " + texts[len(texts)-1]
	}
	return reason.ListWithAnd(texts)
}

// shapes gives the end of a sentence, or "".
func (t *teller) shapes() string {
	groups := run.GroupByShape(t.Windows, (*run.MeasuredWindow).Shape)
	switch shape := groups[0].Shape; {
	case len(groups) > 1:
		return fmt.Sprintf(", with %d shapes of request", len(groups))
	case maybe.Known(shape.Input + shape.Output):
		return fmt.Sprintf(", with %.0f input and %s per request", shape.Input, reason.HowMany(shape.Output, "output token"))
	}
	return ""
}
