package window

import (
	"fmt"
	"slices"

	"srtscope/internal/client"
)

// runs is what one call found in its result file.
type runs struct {
	client.File
	results []client.Result
	// skipped counts the runs at the end of the file that are not the call's.
	skipped int
}

func (r *Recorder) readResults() (*runs, error) {
	change := r.earlier.change(r.ResultFile)
	switch change {
	case missing:
		return nil, r.noResult("does not exist")
	case untouched:
		return nil, r.noResult("is from an earlier run")
	}

	opts := client.Options{Zone: r.Zone, Progress: r.Progress}
	if change == appended && !r.earlier.isUTF16() {
		opts.From = r.earlier.info.Size()
	}
	// Where the file is read from its start and still holds earlier runs, only the last can be this call's.
	onlyLast := r.call.Command == nil || (change != rewritten && opts.From == 0)

	found, err := r.read(opts, onlyLast)
	if err != nil {
		return nil, err
	}
	if change == sameAgain && FingerprintOf(&found.results[0]).IsUnique() {
		return nil, r.noResult("is from an earlier run")
	}
	return found, nil
}

func (r *Recorder) noResult(what string) error {
	return fmt.Errorf("the client wrote no result: %s %s: check that --result names the file that the client writes", r.ResultFile, what)
}

// read returns at least one run, unless it fails.
func (r *Recorder) read(opts client.Options, onlyLast bool) (found *runs, err error) {
	found = &runs{}
	found.File, err = client.ReadFile(r.ResultFile, opts, func(result *client.Result) error {
		found.add(result, onlyLast, r.Concurrency)
		return nil
	})
	if err != nil {
		return nil, err
	}

	found.results = slices.DeleteFunc(found.results, func(result client.Result) bool { return !result.HasDuration() })
	if len(found.results) == 0 {
		return nil, NoDuration(r.ResultFile)
	}
	return found, nil
}

// add keeps a run. With onlyLast, just one document stays: the last that has a run of the concurrency, else the last.
func (f *runs) add(result *client.Result, onlyLast bool, concurrency int) {
	if !onlyLast || len(f.results) == 0 || f.results[0].Document == result.Document {
		f.results = append(f.results, *result)
		return
	}

	fits := func(r client.Result) bool { return concurrency != 0 && r.LoadConcurrency() == concurrency }
	if slices.ContainsFunc(f.results, fits) && !fits(*result) {
		f.skipped++
		return
	}
	f.results = []client.Result{*result}
	f.skipped = 0
}

// NoDuration is why a file of no known client gives no run.
func NoDuration(path string) error {
	return fmt.Errorf("%s has no duration that is a number above 0: "+
		"expected the result of a benchmark client, such as that of vllm bench serve --save-result", path)
}

func (r *Recorder) recordsOf(found *runs) (records []*Record) {
	named := client.IndexFor(found.results, r.Concurrency)
	for i := range found.results {
		record := *r.call
		record.FileStamp = stampOf(found.Info)
		record.Run = i
		record.Runs = len(found.results) + found.skipped
		record.Result = &found.results[i]
		record.ResultAsIs = found.Plain && !record.Result.Converted
		if i != named {
			record.Concurrency = 0
		}
		records = append(records, &record)
	}
	return records
}

// withoutOthersRuns drops the runs that lie outside the command's lifetime, if one that lies inside shows the clock to be ours.
func (r *Recorder) withoutOthersRuns(records []*Record) []*Record {
	if !slices.ContainsFunc(records, func(record *Record) bool { return record.Window(r.LogDir).Placed() }) {
		return records
	}
	return slices.DeleteFunc(records, func(record *Record) bool { return record.Window(r.LogDir).outsideCommand })
}
