package metric

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Every series has the first three, unless it has a label of its own by that name.
const (
	roleLabel   = "role"
	workerLabel = "worker"
	rankLabel   = "rank"

	bucketLabel   = "le"
	quantileLabel = "quantile"
)

type tableKey struct{ metric, kind string }

// table gathers the rows of one metric.
type table struct {
	tableKey
	help *string

	// What its series have.
	roles       map[string]bool
	labels      map[string]bool
	exporters   map[string]bool // by URL
	rankLabel   string          // one by which some repeat the requests of rank 0
	isQuantiles bool

	by     []string
	groups map[string]map[string]*group // by window, and then by their labels
}

func newTable(key tableKey) *table {
	return &table{
		tableKey:  key,
		roles:     map[string]bool{},
		labels:    map[string]bool{},
		exporters: map[string]bool{},
		groups:    map[string]map[string]*group{},
	}
}

func (t *table) enroll(m *member) {
	t.help = cmp.Or(t.help, m.Help)
	t.roles[m.Role] = true
	t.isQuantiles = t.isQuantiles || (t.kind == schema.MetricGauge && m.Labels[quantileLabel] != "")

	if !schema.IsServerRole(m.Role) {
		t.exporters[m.EndpointURL] = true
	}

	for label := range m.Labels {
		t.labels[label] = true
	}
	for _, label := range engine.RankLabels {
		if rank := m.Labels[label]; rank != "" && rank != "0" {
			t.rankLabel = cmp.Or(t.rankLabel, label)
		}
	}
}

// groupBy adds to the user's labels those across which nothing may be added.
func (t *table) groupBy(by []string) {
	t.by = []string{}
	if len(t.roles) > 1 && !slices.Contains(by, workerLabel) { // a request passes every role
		t.by = append(t.by, roleLabel)
	}

	t.by = distinct.Append(t.by, by...)
	if t.isQuantiles {
		t.by = distinct.Append(t.by, quantileLabel)
	}
}

func (t *table) add(m *member, row schema.StatsRow) {
	values := make([]string, len(t.by))
	for i, label := range t.by {
		values[i] = t.valueOf(label, m, row)
	}
	key := row.Role + "\xff" + strings.Join(values, "\xff")

	if t.groups[*row.WindowID] == nil {
		t.groups[*row.WindowID] = map[string]*group{}
	}
	groups := t.groups[*row.WindowID]
	if groups[key] == nil {
		groups[key] = newGroup(row.Role, values)
	}
	groups[key].add(m, row)
}

func (t *table) valueOf(label string, m *member, row schema.StatsRow) string {
	switch {
	case t.labels[label]:
		return m.Labels[label]
	case label == roleLabel:
		return row.Role
	case label == workerLabel:
		return row.Worker
	case label == rankLabel && m.Rank != nil:
		return strconv.FormatInt(*m.Rank, 10)
	}
	return ""
}

func (t *table) finish(windows []*run.MeasuredWindow, scraped exporters) schema.MetricTable {
	finished := schema.MetricTable{
		Metric: t.metric,
		Type:   t.kind,
		Help:   t.help,
		By:     t.by,
		Rows:   []schema.MetricRow{},
		Notes:  []string{},
	}
	if t.rankLabel != "" && !slices.Contains(t.by, t.rankLabel) {
		const ranksAdded = "its parallel ranks are added up, though they may count the same requests: try --by "
		finished.Notes = append(finished.Notes, ranksAdded+t.rankLabel)
	}

	for _, w := range windows {
		if w.WindowID == nil || len(t.groups) == 0 {
			continue
		}
		for _, g := range t.groupsIn(*w.WindowID) {
			finished.Rows = append(finished.Rows, t.row(w, g, scraped))
		}
	}
	return finished
}

// groupsIn gives a window without a sample one empty group, whose row can say why.
func (t *table) groupsIn(windowID string) []*group {
	if groups := t.groups[windowID]; len(groups) > 0 {
		return slices.SortedFunc(maps.Values(groups), compareGroups)
	}

	empty := newGroup("", make([]string, len(t.by)))
	for role := range t.roles {
		if len(t.roles) == 1 && !schema.IsServerRole(role) {
			empty.role = role
			empty.endpoints = t.exporters
		}
	}
	return []*group{empty}
}

func (t *table) row(w *run.MeasuredWindow, g *group, scraped exporters) schema.MetricRow {
	row := schema.MetricRow{
		WindowID:    *w.WindowID,
		WindowName:  w.Name,
		Concurrency: w.Concurrency,
		Labels:      map[string]string{},
		Reasons:     []string{},
	}
	for i, label := range t.by {
		row.Labels[label] = g.values[i]
	}

	switch {
	case !w.Valid:
		row.Reasons = append(row.Reasons, reason.Spoiling(w.Reasons)...)
	case !schema.IsServerRole(g.role):
		row.Reasons = append(row.Reasons, scraped.reasons(g.role, g.endpoints, w)...)
	default:
		row.Reasons = append(row.Reasons, w.MetricsReasons...)
	}
	row.Valid = w.Valid && len(row.Reasons) == 0

	g.fill(&row, t.kind, maybe.Of(w.DurationS))
	return row
}

func compareGroups(a, b *group) int {
	return cmp.Or(stats.CompareRoles(a.role, b.role), slices.CompareFunc(a.values, b.values, compareValues))
}

// compareValues puts numbers first and in their order, and decode-10 after decode-9.
func compareValues(a, b string) int {
	numberA, errA := strconv.ParseFloat(a, 64)
	numberB, errB := strconv.ParseFloat(b, 64)
	switch {
	case errA == nil && errB == nil:
		return cmp.Or(cmp.Compare(numberA, numberB), cmp.Compare(a, b))
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}

	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), stats.CompareWorkers(a, b))
}
