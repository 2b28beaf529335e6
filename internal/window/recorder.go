package window

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"srtscope/schema"
)

// Package is a power package. It is offered each window at each step, and takes those that it has a place for.
type Package interface {
	Offer(w *Window) error
}

// Recorder follows one run of a client, and stores its window at each step. It never edits the client's result.
type Recorder struct {
	LogDir      string
	Concurrency int // 0 if it is not given
	Labels      map[string]string
	ResultFile  string
	Zone        *time.Location // of times that the result gives without one
	Package     Package
	// CommandDigest is "" if the command is not known.
	CommandDigest string
	Process       *schema.Process // nil if it is not known
	Sidecar       string          // "" if it is not known
	// Progress, if set, is called now and then while a large result is read.
	Progress func()

	call    *Record // nil before the first step
	ids     IDs
	started time.Time
	earlier *earlierFile
}

// Begin stores the window as running, just before its client starts, and makes the folder of its result.
func (r *Recorder) Begin() error {
	r.startCall()
	r.call.CommandDigest = r.CommandDigest
	r.earlier = noteEarlier(r.ResultFile)
	r.started = time.Now()
	r.call.Command = &Lifetime{StartNS: r.started.UnixNano(), MonotonicStartNS: monotonicNS()}

	// If this fails, the client will say so, or make the folder as another user.
	_ = os.MkdirAll(filepath.Dir(r.ResultFile), 0o777)

	r.call.Status = schema.WindowRunning
	r.call.Process = r.Process
	r.call.Sidecar = r.Sidecar
	_, err := r.store(r.call)
	return err
}

func (r *Recorder) startCall() {
	r.call = &Record{
		Version:     schema.WindowVersion,
		Format:      recordFormat,
		RecordedNS:  time.Now().UnixNano(),
		Concurrency: r.Concurrency,
		Labels:      r.Labels,
		ResultFile:  NameInLogDir(r.LogDir, r.ResultFile),
	}
}

// endCall notes that the command has ended, if there is one.
func (r *Recorder) endCall() {
	if r.call == nil || r.call.Command == nil {
		r.startCall()
		return
	}

	r.call.Process = nil
	r.call.Sidecar = ""
	r.call.Concurrency = r.Concurrency
	r.call.ResultFile = NameInLogDir(r.LogDir, r.ResultFile)

	now := time.Now()
	command := r.call.Command
	command.EndNS = now.UnixNano()
	command.MonotonicEndNS = command.MonotonicStartNS + int64(max(now.Sub(r.started), time.Microsecond))
}

// Fail stores the window as failed. It keeps a result that the client wrote all the same, since that may say what went wrong.
func (r *Recorder) Fail(why string) ([]*Window, error) {
	r.endCall()
	r.call.Status = schema.WindowFailed
	r.call.Reason = why

	found, _ := r.readResults() // nil if there is none that can be used
	return r.storeRuns(found)
}

// Complete stores a window for each run that the client wrote. If its result is unusable, that is the error, and the window fails.
func (r *Recorder) Complete() ([]*Window, error) {
	r.endCall()
	r.call.Status = schema.WindowCompleted

	found, readErr := r.readResults()
	if readErr != nil {
		r.call.Status = schema.WindowFailed
		r.call.Reason = readErr.Error()
	}
	windows, err := r.storeRuns(found)
	return windows, errors.Join(readErr, err)
}

// storeRuns stores a record for each run, or the call's own if there is none.
func (r *Recorder) storeRuns(found *runs) (windows []*Window, err error) {
	if found == nil {
		w, err := r.store(r.call)
		return []*Window{w}, err
	}

	var errs []error
	for _, record := range r.withoutOthersRuns(r.recordsOf(found)) {
		if len(windows) > 0 { // only the first takes over the id of the running window
			record.ID = ""
		}
		w, err := r.store(record)
		windows = append(windows, w)
		errs = append(errs, err)
	}
	return windows, errors.Join(errs...)
}

// store writes a record and offers its window to the package. Either is tried whatever becomes of the other.
func (r *Recorder) store(record *Record) (*Window, error) {
	ownErr := r.writeRecord(record)
	w := record.Window(r.LogDir)
	return w, errors.Join(ownErr, r.Package.Offer(w))
}

func (r *Recorder) writeRecord(record *Record) (err error) {
	if record.ID != "" && !record.keepsID(r.LogDir) {
		record.ID = ""
		r.ids = IDs{} // if the folder was removed, the first id is free again
	}
	if record.ID == "" {
		record.ID, err = claimID(r.LogDir, r.ResultFile, &r.ids)
		if err != nil {
			return err
		}
	}

	var requestsErr error
	if record.Result != nil && len(record.Result.Requests) > 0 {
		record.Requests = len(record.Result.Requests)
		requestsErr = writeRequests(r.LogDir, record.ID, record.Result.Requests, r.progress)
	}
	return errors.Join(requestsErr, record.write(r.LogDir))
}

func (r *Recorder) progress() {
	if r.Progress != nil {
		r.Progress()
	}
}
