package sidecar

import (
	"fmt"
	"sync/atomic"

	"srtscope/internal/engine"
	"srtscope/internal/fetch"
	"srtscope/internal/warn"
	"srtscope/schema"
	"srtscope/scraper"
)

// health warns, while there is still time to act, about targets that give
// nothing useful.
type health struct {
	targets   []targetHealth // each is touched only by its target's goroutine
	log       *warn.Log
	simulated atomic.Bool
}

type targetHealth struct {
	schema.Target
	engine  string
	sound   bool   // it has given engine metrics, so its bodies need no more looking at
	problem string // why it has not
}

func newHealth(targets []schema.Target, log *warn.Log) *health {
	h := &health{log: log}
	for _, t := range targets {
		h.targets = append(h.targets, targetHealth{Target: t})
	}
	return h
}

func (h *health) observe(s scraper.Scrape) {
	t := &h.targets[s.Target]
	if s.Err == nil && t.sound {
		return
	}

	problem, survey := diagnose(t.Target, s)
	// A failure that tells nothing, such as a server that has stopped, must not hide an earlier one that does.
	tellsWhatToDo := s.Err == nil || s.NotFound() || fetch.HasRemedy(s.Err)
	if !t.sound && (tellsWhatToDo || t.problem == "") {
		t.problem = problem
	}

	if s.Err == nil {
		t.engine = survey.Engine()
		t.sound = problem == ""
		h.simulated.CompareAndSwap(false, survey.Simulated)
	}

	if problem != "" {
		kind := fmt.Sprint(t.URL, s.Err == nil, s.TimedOut(), s.NotFound(), fetch.HasRemedy(s.Err))
		h.log.Keyed(kind, fmt.Sprintf("%s at %s %s", t.Worker, s.URL, problem))
	}
}

// diagnose says what is wrong with one answer of t, and what to do; "" if nothing is.
func diagnose(t schema.Target, s scraper.Scrape) (problem string, survey engine.Survey) {
	switch {
	case s.NotFound() && schema.IsServerRole(t.Role) && !fetch.HasRemedy(s.Err):
		hint := engine.EnableHint(t.Engine)
		return fmt.Sprintf("failed: %v: check the URL, and turn its metrics on (%s)", s.Err, hint), survey
	case s.Err != nil:
		return "failed: " + s.Err.Error(), survey
	}
	survey = engine.SurveyBody(s.Body)
	return survey.Problem(t.Role, t.Engine), survey
}
