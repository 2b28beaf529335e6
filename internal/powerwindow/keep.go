package powerwindow

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/openfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// maxKeptBytes of results are read in about a second, twice. The next attempt's command waits for that.
const maxKeptBytes = 128 << 20

// KeepResults records in windows/ the runs that clients have written into an earlier package themselves.
// Those windows hold no copy of their results, which the next attempt is about to write over.
func KeepResults(packageDir, logDir string) error {
	records, _, _ := window.ReadRecords(logDir) // srt-process names those that cannot be read
	earlier := &Writer{Dir: filepath.Join(packageDir, schema.WindowsDir)}

	var errs []error
	room := int64(maxKeptBytes)
	for _, file := range earlier.readFiles() {
		isRecorded := slices.ContainsFunc(records, func(r *window.Record) bool { return r.Result != nil && isResultOf(r.Result, file) })
		if file.Status != schema.WindowCompleted || file.Result != nil || isRecorded || !filepath.IsLocal(file.ResultPath) {
			continue
		}

		path := filepath.Join(logDir, file.ResultPath)
		info, err := openfile.FreshStat(path)
		switch {
		case err != nil || !info.Mode().IsRegular(): // the audit tells of that
		case info.Size() > room:
			errs = append(errs, fmt.Errorf(
				"%s is too large to be kept now: copy it before the client writes over it, and name the copy with --result", path))
		default:
			room -= info.Size()
			errs = append(errs, keepResult(file, path, logDir))
		}
	}
	return errors.Join(errs...)
}

func isResultOf(result *client.Result, file *schema.Window) bool {
	return maybe.Of(result.StartUnix) == file.StartUnix
}

// HasBoundsOf reports whether a result has a window's start, end and duration.
func HasBoundsOf(result *client.Result, file *schema.Window) bool {
	sameEnd := maybe.Of(result.EndUnix) == maybe.Of(file.EndUnix)
	sameDuration := maybe.Of(result.DurationS) == maybe.Of(file.DurationS)
	return isResultOf(result, file) && sameEnd && sameDuration
}

func keepResult(file *schema.Window, path, logDir string) error {
	isStillItsOwn := false
	_, err := client.ReadFile(path, client.Options{Zone: time.Local, SummaryOnly: true}, func(result *client.Result) error {
		isStillItsOwn = result.HasDuration() && HasBoundsOf(result, file)
		return nil
	})
	if err != nil || !isStillItsOwn { // the audit tells of that too
		return nil
	}

	recorder := window.Recorder{LogDir: logDir, Concurrency: file.Concurrency, ResultFile: path, Zone: time.Local, Package: closedPackage{}}
	_, err = recorder.Complete()
	return err
}

// closedPackage takes no window.
type closedPackage struct{}

func (closedPackage) Offer(*window.Window) error { return nil }
