package processor

import (
	"context"
	"math"

	"srtscope/internal/client"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/tables"
)

// readRequests follows scan. It writes requests.parquet and counts the good requests, with one window's in memory at a time.
func (p *pass) readRequests(ctx context.Context) error {
	table, err := tables.NewRequests(p.output, p.servers)
	if err != nil {
		return err
	}

	p.good = map[*window.Window]float64{}
	err = p.logs.eachWindowsRequests(func(w *window.Window, requests []client.Request) error {
		if good := p.logs.Goodput.count(requests); w.Result.AllRequests && !math.IsNaN(good) {
			p.good[w] = good
		}

		if err := context.Cause(ctx); err != nil {
			return err
		}
		return table.AddWindow(w, requests)
	})
	if err != nil {
		return err
	}

	for _, w := range p.logs.windows {
		if _, known := p.good[w]; p.logs.Goodput.given() && w.Result != nil && !known {
			w.Note(reason.GoodputUnknown.Detail())
		}
	}
	return table.Close()
}

type requestsVisitor func(w *window.Window, requests []client.Request) error

// eachWindowsRequests reads each client's file once. Requests that cannot be read are noted in their window, and are no error.
func (l *logDir) eachWindowsRequests(visit requestsVisitor) error {
	byFile := map[string]map[int]*window.Window{} // and then by run
	for _, w := range l.windows {
		if source := w.Requests; source != nil && source.Stored == "" {
			if byFile[source.File] == nil {
				byFile[source.File] = map[int]*window.Window{}
			}
			byFile[source.File][source.Run] = w
		}
	}

	for _, w := range l.windows {
		var err error
		switch source := w.Requests; {
		case source == nil:
		case source.Stored != "":
			err = visitStored(w, visit)
		case byFile[source.File] != nil:
			err = l.visitFile(source.File, byFile[source.File], visit)
			delete(byFile, source.File)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func visitStored(w *window.Window, visit requestsVisitor) error {
	requests, err := w.Requests.ReadStored()
	if err != nil {
		w.Note(reason.RequestsLeftOut.Detailf("its requests were left out: %v", err))
		return nil
	}
	return visit(w, requests)
}

func (l *logDir) visitFile(path string, byRun map[int]*window.Window, visit requestsVisitor) (visitErr error) {
	place := 0
	// Its error is of no use: damage shows in the runs that are left over.
	_, _ = client.ReadFile(path, l.clientOptions(path), func(result *client.Result) error {
		if w := byRun[place]; w != nil && result.HasDuration() && window.FingerprintOf(result) == window.FingerprintOf(w.Result) {
			delete(byRun, place)
			visitErr = visit(w, result.Requests)
		}
		place++
		return visitErr
	})

	for _, w := range byRun {
		w.Note(reason.RequestsLeftOut.Detailf("its requests were left out, since %s changed while it was read", path))
	}
	return visitErr
}
