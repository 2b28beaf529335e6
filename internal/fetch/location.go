package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/schema"
)

const (
	metricsPath    = "/metrics"
	prometheusPath = "/prometheus/metrics"
)

// ErrJSON is a 200 that holds JSON, as trtllm-serve gives at /metrics.
var ErrJSON = errors.New("answered JSON, not metrics")

// location finds and remembers where a target serves its metrics. On
// trtllm-serve a read of /metrics drains statistics that the benchmark may
// need, so that path is never asked again once it has answered JSON.
type location struct {
	shown, secret url.URL
	prefix        string // what a proxy puts before the server's own routes

	searching bool // no path was given, and none has worked yet
	settled   bool // the path is final
	gaveUp    bool
	// redirect is where the path led last time. Records keep the URL that was asked for.
	redirect *url.URL
}

// getter reads one URL.
type getter func(url.URL) (reply, error)

// nonJSON reads a URL, and fails with ErrJSON if that is what it holds.
func (get getter) nonJSON(u url.URL) (reply, error) {
	r, err := get(u)
	// The first byte rules out JSON for a body of metrics, so this costs nothing.
	if err == nil && json.Valid(r.text) {
		return reply{}, ErrJSON
	}
	return r, err
}

func newLocation(t schema.Target) (location, error) {
	shown, shownErr := url.Parse(t.URL)
	secret, secretErr := url.Parse(cmp.Or(t.SecretURL, t.URL))
	if shownErr != nil || secretErr != nil {
		return location{}, fmt.Errorf("target %s is not a URL", t.URL)
	}
	return location{
		shown:     *shown,
		secret:    *secret,
		prefix:    prefixOf(shown.Path),
		searching: shown.Path == "" || shown.Path == "/",
		settled:   !schema.IsServerRole(t.Role),
	}, nil
}

func prefixOf(metrics string) string {
	metrics = path.Join("/", metrics)
	if prefix, ok := strings.CutSuffix(metrics, prometheusPath); ok {
		return prefix
	}
	return strings.TrimSuffix(path.Dir(metrics), "/")
}

// URL returns the current URL of the metrics, without credentials.
func (l *location) URL() string { return l.shown.String() }

// GaveUp reports whether the metrics must not be asked for any more.
func (l *location) GaveUp() bool { return l.gaveUp }

func (l *location) findMetrics(get getter) (reply, error) {
	if l.redirect != nil {
		r, err := get.nonJSON(*l.redirect)
		if err == nil && l.isWorthRemembering(r) {
			return r, nil
		}
		l.redirect = nil
		if err != nil && !isWrongPlace(err) {
			return r, err
		}
	}

	r, err := l.followPath(get)
	if err == nil && *r.from != l.secret && l.isWorthRemembering(r) {
		l.redirect = r.from
	}
	return r, err
}

// isWorthRemembering is false for a page that a server sends its callers to for now, as while it loads.
func (l *location) isWorthRemembering(r reply) bool {
	if r.from.Path == l.secret.Path+"/" { // as Starlette does, even before there are samples
		return true
	}
	for line := range exposition.SampleLines(r.text) {
		_, isSample := exposition.ParseSample(string(line[:min(len(line), engine.MaxGlancedLine)]))
		return isSample
	}
	return false
}

// isWrongPlace reports whether the server answered, and has no metrics there.
func isWrongPlace(err error) bool {
	_, refused := errors.AsType[StatusError](err)
	return refused || errors.Is(err, ErrJSON)
}

// followPath reads the target's own path. If that answers JSON before it has ever given metrics, it tries trtllm-serve's.
func (l *location) followPath(get getter) (reply, error) {
	if l.searching {
		return l.search(get)
	}

	r, err := get.nonJSON(l.secret)
	if !errors.Is(err, ErrJSON) || l.settled {
		l.settled = l.settled || err == nil
		return r, err
	}

	if strings.HasSuffix(l.shown.Path, prometheusPath) {
		return reply{}, l.afterJSON(err)
	}
	r, err = get.nonJSON(l.at(l.prefix + prometheusPath))
	return r, l.afterJSON(err)
}

// search tries the usual paths for a URL that has none. /metrics comes last, since to read it may do harm.
func (l *location) search(get getter) (reply, error) {
	r, firstErr := get.nonJSON(l.at(prometheusPath))
	if firstErr == nil && !r.isPage() {
		l.settle(prometheusPath)
		return r, nil
	}
	if firstErr != nil && !isWrongPlace(firstErr) {
		return reply{}, firstErr
	}

	r, err := get.nonJSON(l.at(metricsPath))
	if errors.Is(err, ErrJSON) {
		return reply{}, l.afterJSON(cmp.Or(firstErr, err))
	}
	if err == nil {
		l.settle(metricsPath)
	}
	return r, err
}

// afterJSON decides by what /prometheus/metrics gave: to stay there, or to stop.
func (l *location) afterJSON(err error) error {
	status, _ := errors.AsType[StatusError](err)
	if errors.Is(err, ErrJSON) || status/100 == 4 {
		l.gaveUp = true
		return fmt.Errorf("%w, and %s gave: %w; it is no longer polled", ErrJSON, l.prefix+prometheusPath, err)
	}
	l.settle(l.prefix + prometheusPath)
	return err
}

func (l *location) settle(path string) {
	l.shown.Path = path
	l.secret.Path = path
	l.searching = false
	l.settled = true
}

func (l *location) at(path string) url.URL {
	u := l.secret
	u.Path = path
	return u
}

// isAPIBase reports whether the URL is the one that a load generator takes.
func (l *location) isAPIBase() bool {
	return strings.HasSuffix(strings.TrimSuffix(l.shown.Path, "/"), "/v1")
}
