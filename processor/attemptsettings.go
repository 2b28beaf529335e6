package processor

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
	"srtscope/processor/internal/settings"
	"srtscope/processor/internal/settings/reported"
	"srtscope/schema"
)

// seriesByAttempt marks, by their IDs, the series that each attempt had.
type seriesByAttempt map[int]*paged.Array[bool]

func (b seriesByAttempt) add(s *capture.Scrape, attempt int, store *paged.Store) {
	if b[attempt] == nil {
		b[attempt] = paged.NewArray[bool](store)
	}

	had := b[attempt]
	for _, id := range s.List.IDs {
		*had.At(id) = true
	}
}

// noteDifferingAttempts follows scan. It holds each completed repeat against the first of its point, if that is another attempt's.
func (p *pass) noteDifferingAttempts() {
	ofServers := map[int]map[string]string{} // by attempt
	settingsOf := func(w *window.Window) map[string]string {
		if ofServers[w.Attempt] == nil {
			ofServers[w.Attempt] = p.serverSettings(w.Attempt)
		}
		values := p.windowSettings(w)
		maps.Copy(values, ofServers[w.Attempt])
		return values
	}

	firsts := map[string]*window.Window{} // by point
	for _, w := range p.logs.windows {
		point := p.logs.places[w].pointID
		switch first := firsts[point]; {
		case !w.Completed():
		case first == nil:
			firsts[point] = w
		case first.Attempt != w.Attempt:
			changes := changesBetween(settingsOf(first), settingsOf(w))
			if len(changes) > 0 {
				w.Note(reason.AttemptsDiffer.Detailf("attempt %d repeats attempt %d with other settings: %s",
					w.Attempt, first.Attempt, reason.ListNames(changes)))
			}
		}
	}
}

func (p *pass) serverSettings(attempt int) map[string]string {
	had := p.seriesByAttempt[attempt]
	return reported.ByServers(func(yield func(capture.Series) bool) {
		for series := range p.reader.AllSeries() {
			if had != nil && *had.At(series.ID) && !yield(series) {
				return
			}
		}
	})
}

// windowSettings returns those of its result, its tags, and the size of its deployment.
func (p *pass) windowSettings(w *window.Window) map[string]string {
	values := reported.ByClient(w)
	for key, tag := range p.logs.tagsOf(p.logs.sidecarsOf(w)) {
		if key != settings.NameTag {
			values["the tag "+key] = tag
		}
	}
	if gpus := p.gpusIn(w).all; len(gpus) > 0 {
		values["the number of GPUs"] = strconv.Itoa(len(gpus))
	}
	if layout := layoutOf(p.logs.planOf(w).Targets); layout != "" {
		values["the deployment"] = layout
	}
	return values
}

// changesBetween leaves out a setting that only one side tells, as when a server never answered.
func changesBetween(before, after map[string]string) (changes []string) {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		now, told := after[key]
		if told && now != before[key] && !settings.IsMeasuredAtStart(key) {
			changes = append(changes, fmt.Sprintf("%s was %s and is %s", key, before[key], now))
		}
	}
	return changes
}

// layoutOf counts the workers of each role, as in "1 prefill + 2 decode".
func layoutOf(targets []schema.Target) string {
	var parts []string
	for _, role := range reported.Roles {
		workers := map[string]bool{}
		for _, t := range targets {
			if t.Role == role {
				workers[t.Worker] = true
			}
		}
		if len(workers) > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", len(workers), role))
		}
	}
	return strings.Join(parts, " + ")
}
