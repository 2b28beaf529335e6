// Package targets counts what each target gave, and says which gave too little.
package targets

import (
	"fmt"
	"net/url"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// Counter follows a pass over a capture.
type Counter struct {
	reader     *capture.Reader
	targets    []*target
	byKey      map[key]*target
	byEndpoint []*target

	superseded     int
	startNS, endNS *int64
}

// key leaves out the URL's path, which the scraper may have had to find.
type key struct {
	address, role, worker string
	rank                  int64
}

type target struct {
	schema.TargetSummary
	plannedEngine string
	survey        engine.Survey
}

// NewCounter returns a Counter that lists the planned targets first.
func NewCounter(reader *capture.Reader, planned []schema.Target) *Counter {
	c := &Counter{reader: reader, byKey: map[key]*target{}}
	for _, p := range planned {
		parsed, err := url.Parse(p.URL)
		if err != nil {
			continue
		}
		identity := schema.TargetSummary{URL: p.URL, Role: p.Role, Worker: p.Worker, Rank: new(int64(p.Rank))}
		c.target(parsed.Host, identity).plannedEngine = p.Engine
	}
	return c
}

func (c *Counter) target(address string, identity schema.TargetSummary) *target {
	k := key{address: address, role: identity.Role, worker: identity.Worker}
	if identity.Rank != nil {
		k.rank = *identity.Rank
	}

	if c.byKey[k] == nil {
		c.byKey[k] = &target{TargetSummary: identity}
		c.targets = append(c.targets, c.byKey[k])
	}
	return c.byKey[k]
}

// Add counts one scrape.
func (c *Counter) Add(s *capture.Scrape) {
	e := s.Endpoint
	if e.Index == len(c.byEndpoint) {
		identity := schema.TargetSummary{URL: e.URL, Role: e.Role, Worker: e.Worker, Rank: e.Rank}
		c.byEndpoint = append(c.byEndpoint, c.target(e.Address, identity))
	}
	t := c.byEndpoint[e.Index]

	if s.Error != "" {
		t.addFailure(s.Error)
		return
	}
	t.addSuccess(s)

	for _, series := range s.New {
		t.survey.Add(series.Name())
	}

	if s.Superseded {
		c.superseded++
	}
	if c.startNS == nil {
		c.startNS = new(s.TimestampNS)
		c.endNS = new(s.TimestampNS)
	}
	*c.startNS = min(*c.startNS, s.TimestampNS)
	*c.endNS = max(*c.endNS, s.TimestampNS)
}

func (t *target) addFailure(message string) {
	t.FailedScrapes++
	// A skip only follows from another error, which says more.
	if t.LastError == "" || !strings.HasPrefix(message, "skipped") {
		t.LastError = message
	}
}

func (t *target) addSuccess(s *capture.Scrape) {
	t.URL = s.Endpoint.URL
	t.Scrapes++
	t.Samples += int64(len(s.Values))
	t.BadLines += int64(s.Bad)
	t.DuplicateLines += int64(s.Duplicates)
}

// Fill puts the counts and warnings into summary, after the pass.
func (c *Counter) Fill(summary *schema.Summary) {
	corrupt, losses := c.reader.Losses()
	summary.StartNS = c.startNS
	summary.EndNS = c.endNS
	summary.Series = int64(c.reader.SeriesCount())
	summary.CorruptRecords = corrupt
	summary.Warnings = append(summary.Warnings, losses...)

	for _, t := range c.targets {
		t.addTo(summary)
	}
	if c.superseded > 0 {
		overlap := reason.OneOrMany(c.superseded,
			"scrape overlaps those of another scraper: it is in samples.parquet, and stays out of every sum",
			"scrapes overlap those of another scraper: they are in samples.parquet, and stay out of every sum")
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("%d %s", c.superseded, overlap))
	}
}

func (t *target) addTo(summary *schema.Summary) {
	if name := t.survey.Engine(); name != "" {
		t.Engine = &name
	}
	summary.Targets = append(summary.Targets, t.TargetSummary)
	summary.Simulated = summary.Simulated || t.survey.Simulated

	summary.Scrapes += t.Scrapes
	summary.FailedScrapes += t.FailedScrapes
	summary.Samples += t.Samples
	summary.BadLines += t.BadLines
	summary.DuplicateLines += t.DuplicateLines

	for _, problem := range t.problems() {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("%s at %s %s", t.Worker, t.URL, problem))
	}
}

func (t *target) problems() (problems []string) {
	if t.Scrapes == 0 {
		return []string{t.whySilent()}
	}

	// ipmi_exporter often takes longer than a tick. The grade of a node's energy tells whether that matters.
	isOnlySlow := t.Role == schema.RoleHost && strings.HasPrefix(t.LastError, "skipped")
	if t.FailedScrapes > 0 && !isOnlySlow {
		attempts := t.FailedScrapes + t.Scrapes
		problems = append(problems, fmt.Sprintf("lost %d of %d scrapes; the last error: %s", t.FailedScrapes, attempts, t.LastError))
	}
	if problem := t.survey.Problem(t.Role, t.plannedEngine); problem != "" {
		problems = append(problems, problem)
	}
	if t.BadLines > 0 {
		lines := reason.OneOrMany(t.BadLines, "line that is not a metric; it was", "lines that are not metrics; they were")
		problems = append(problems, fmt.Sprintf("sent %d %s left out", t.BadLines, lines))
	}
	return problems
}

func (t *target) whySilent() string {
	switch {
	case t.FailedScrapes == 0:
		return "was planned, and has no record: a segment or a shard is missing"
	case strings.Contains(t.LastError, "HTTP 404") && schema.IsServerRole(t.Role):
		hint := engine.EnableHint(t.plannedEngine)
		return fmt.Sprintf("never answered: %s: check the URL, and turn its metrics on (%s)", t.LastError, hint)
	}
	return "never answered: " + t.LastError
}
