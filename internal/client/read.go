package client

import (
	"errors"
	"io"
	"time"
)

// Options says how a file is read.
type Options struct {
	// Zone is that of times written without one.
	Zone *time.Location
	// From is the byte at which to start, in a file that was appended to.
	From int64
	// SummaryOnly leaves the requests out, and all that follows from them.
	SummaryOnly bool
	// Progress, if set, is called whenever some of a file was read.
	Progress func()
}

// run is the JSON object of one run, as a generator reads it.
type run struct {
	object
	*reader
	list requestList

	// holdsRuns means that the object is not a run itself: those inside it were given already.
	holdsRuns bool
	// outer has the keys that came before this run in the object that holds it, if one does.
	outer object
}

// streamed has the keys of a run that are too large to keep. Each generator's file adds its own.
var streamed = map[string]func(*run) error{}

// reader makes one pass over a file.
type reader struct {
	*decoder
	Options
	path  string // "" if it is not read from a file
	visit func(*Result) error
	// visitErr is the error of visit that ended the pass.
	visitErr error

	documents int
	runs      int
	nested    bool // some run is not a document of its own
	records   aiperfRecords

	// These are of the document that is being read. Its start is an offset in the decoder's text.
	documentStart int64
	inArray       bool
}

// Errors in a file that is sound JSON.
var (
	errEmpty     = errors.New("it is empty")
	errNotObject = errors.New("it holds something else than a JSON object")
)

// readAll gives each run to visit. A run that is whole is given, even if the file breaks off after it.
func (r *reader) readAll() error {
	if err := r.readDocuments(); err != nil {
		return err
	}

	if r.records.lines > 0 {
		r.nested = true
		return r.give(r.records.result())
	}
	if r.runs == 0 {
		return errEmpty
	}
	return nil
}

func (r *reader) readDocuments() error {
	for ; ; r.documents++ {
		kind := r.PeekKind()
		r.inArray = kind == '['
		r.noteDocumentStart()

		var err error
		switch kind {
		case '[': // as in the summary.json of vllm bench sweep
			r.nested = true
			err = r.eachItem(func(int) error { return r.readRun() })
		case 0: // the end of the file, or an error that reading will give
			_, err = r.ReadToken()
			if errors.Is(err, io.EOF) {
				return nil
			}
		default:
			err = r.readRun()
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) readRun() error {
	run, err := r.decodeRun()
	switch {
	case err != nil:
		return err
	case run.holdsRuns:
		r.nested = true
		return nil
	case isAIPerfRecord(run.object):
		r.records.add(run.object)
		return nil
	}
	return r.giveRun(run)
}

func (r *reader) decodeRun() (*run, error) {
	if r.PeekKind() != '{' {
		if _, err := r.ReadToken(); err != nil {
			return nil, err
		}
		return nil, errNotObject
	}

	r.keptBytes = 0
	run := &run{object: object{}, reader: r}
	return run, r.eachKey(func(key string) error {
		if stream := streamed[key]; stream != nil {
			return stream(run)
		}
		return r.keep(run.object, key)
	})
}

func (r *reader) giveRun(run *run) error {
	result, err := resultOf(run)
	if err != nil {
		return err
	}
	return r.give(result)
}

func (r *reader) give(result Result) error {
	result.Document = r.documents
	r.runs++
	r.visitErr = r.visit(&result)
	return r.visitErr
}
