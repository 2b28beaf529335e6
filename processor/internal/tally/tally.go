// Package tally counts what each target gave, and says which gave too little.
package tally

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"srtscope/internal/engine"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// Tally follows a pass over a capture.
type Tally struct {
	reader     *capture.Reader
	targets    []*target
	byKey      map[key]*target
	byEndpoint []*target
	surveyed   int // series
	superseded int
	start, end *int64
}

// key leaves out the URL's path, which the scraper may have had to find.
type key struct {
	address, role, worker string
	rank                  int64
}

type target struct {
	schema.TargetSummary
	planned string // engine
	survey  engine.Survey
}

// New starts a tally that lists the planned targets first.
func New(reader *capture.Reader, planned []schema.Target) *Tally {
	t := &Tally{reader: reader, byKey: map[key]*target{}}
	for _, p := range planned {
		if u, err := url.Parse(p.URL); err == nil {
			t.target(u.Host, schema.TargetSummary{URL: p.URL, Role: p.Role, Worker: p.Worker, Rank: new(int64(p.Rank))}).planned = p.Engine
		}
	}
	return t
}

func (t *Tally) target(address string, identity schema.TargetSummary) *target {
	k := key{address, identity.Role, identity.Worker, *cmp.Or(identity.Rank, new(int64))}
	if t.byKey[k] == nil {
		t.byKey[k] = &target{TargetSummary: identity}
		t.targets = append(t.targets, t.byKey[k])
	}
	return t.byKey[k]
}

// Add counts one attempt.
func (t *Tally) Add(s *capture.Scrape) {
	e := s.Endpoint
	if e.Index == len(t.byEndpoint) {
		t.byEndpoint = append(t.byEndpoint, t.target(e.Address, schema.TargetSummary{URL: e.URL, Role: e.Role, Worker: e.Worker, Rank: e.Rank}))
	}
	target := t.byEndpoint[e.Index]
	if s.Error != "" {
		target.FailedScrapes++
		if target.LastError == "" || !strings.HasPrefix(s.Error, "skipped") { // a skip only follows from another error
			target.LastError = s.Error
		}
		return
	}
	target.URL = e.URL
	add(&target.ScrapeTotals, schema.ScrapeTotals{Scrapes: 1, Samples: int64(len(s.Series)), BadLines: int64(s.Bad), DuplicateLines: int64(s.Duplicates)})
	for ; t.surveyed < len(t.reader.Series); t.surveyed++ {
		target.survey.Add(t.reader.Series[t.surveyed].Name())
	}
	if s.Superseded {
		t.superseded++
	}
	if t.start == nil {
		t.start, t.end = new(s.TimestampNS), new(s.TimestampNS)
	}
	*t.start, *t.end = min(*t.start, s.TimestampNS), max(*t.end, s.TimestampNS)
}

func add(to *schema.ScrapeTotals, more schema.ScrapeTotals) {
	to.Scrapes += more.Scrapes
	to.FailedScrapes += more.FailedScrapes
	to.Samples += more.Samples
	to.BadLines += more.BadLines
	to.DuplicateLines += more.DuplicateLines
}

// Fill puts the counts and warnings into summary, after the pass.
func (t *Tally) Fill(summary *schema.Summary) {
	summary.StartNS, summary.EndNS, summary.Series = t.start, t.end, int64(len(t.reader.Series))
	corrupt, warnings := t.reader.Losses()
	summary.CorruptRecords = corrupt
	for _, target := range t.targets {
		if name := target.survey.Engine(); name != "" {
			target.Engine = &name
		}
		summary.Simulated = summary.Simulated || target.survey.Simulated
		summary.Targets = append(summary.Targets, target.TargetSummary)
		add(&summary.ScrapeTotals, target.ScrapeTotals)
		for _, problem := range target.problems() {
			warnings = append(warnings, fmt.Sprintf("%s at %s %s", target.Worker, target.URL, problem))
		}
	}
	if t.superseded > 0 {
		warnings = append(warnings, fmt.Sprintf("%d scrapes overlap those of another scraper: they are in samples.parquet, and stay out of every sum", t.superseded))
	}
	summary.Warnings = append(summary.Warnings, warnings...)
}

func (t *target) problems() (problems []string) {
	switch {
	case t.Scrapes == 0 && t.FailedScrapes == 0:
		return []string{"was planned, and has no record: a segment or a shard is missing"}
	case t.Scrapes == 0 && strings.Contains(t.LastError, "HTTP 404") && t.Role != schema.RoleGPU:
		return []string{fmt.Sprintf("never answered: %s: check the URL, and turn its metrics on (%s)", t.LastError, engine.EnableHint(t.planned))}
	case t.Scrapes == 0:
		return []string{"never answered: " + t.LastError}
	case t.FailedScrapes > 0:
		problems = append(problems, fmt.Sprintf("lost %d of %d scrapes; the last error: %s", t.FailedScrapes, t.FailedScrapes+t.Scrapes, t.LastError))
	}
	if problem := t.survey.Problem(t.Role, t.planned); problem != "" {
		problems = append(problems, problem)
	}
	if t.BadLines > 0 {
		problems = append(problems, fmt.Sprintf("sent %d lines that are not metrics; they were left out", t.BadLines))
	}
	return problems
}
