package audit

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"srtscope/internal/client"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// smallResultBytes is a size that is read in a few milliseconds.
const smallResultBytes = 1 << 20

// readResult reads a result as strictly as the upstream validators do. It is nil if the file has other keys than the contract's.
func readResult(path string) (*schema.Result, error) {
	var last client.Result
	file, err := client.ReadFile(path, client.Options{Zone: time.UTC, SummaryOnly: true}, func(result *client.Result) error {
		last = *result
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !file.Plain {
		return nil, fmt.Errorf("%s cannot be read by the validators: expected one JSON object, in UTF-8 without a byte order mark", path)
	}
	if last.Converted {
		return nil, nil
	}

	data, err := last.ContractJSON()
	return storedResult(&schema.Window{Result: data}), err
}

// storedResult returns the figures that a window of ours holds, or nil.
func storedResult(file *schema.Window) *schema.Result {
	results, err := schema.ParseResults(file.Result, time.UTC)
	if err != nil {
		return nil
	}
	return &results[0]
}

// wasReadBefore reports whether a large result is still the file that `srt-capture window` read.
// The sidecar then spares itself reading it again, since it may have only seconds left.
func wasReadBefore(path string, file *schema.Window) bool {
	var stamp schema.FileStamp
	if json.Unmarshal(file.Record, &stamp) != nil || stamp.Bytes <= smallResultBytes {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() == stamp.Bytes && info.ModTime().UnixNano() == stamp.ModifiedNS
}

func (w *Window) checkResult(logDir string, sealing bool) []schema.Detail {
	file := w.File
	path := filepath.Join(logDir, file.ResultPath)

	switch {
	case file.Inferred():
		w.Result = storedResult(file)
		return []schema.Detail{reason.ResultWithoutBounds.Detailf("%s gives no exact bounds", file.ResultPath)}
	case sealing && wasReadBefore(path, file):
		w.Result = storedResult(file)
	default:
		result, err := readResult(path)
		if err != nil {
			return []schema.Detail{reason.ResultMissing.Detailf("%s", strings.Replace(err.Error(), path, file.ResultPath, 1))}
		}
		w.Result = result
	}

	if w.Result == nil || !hasBoundsOf(*w.Result, file) {
		w.Result = nil
		return []schema.Detail{reason.ResultMismatch.Detailf(
			"%s does not have the window's start, end and duration: a later run overwrote it, or it was edited", file.ResultPath)}
	}
	return CheckClock(file.StartUnix, *file.EndUnix, *file.DurationS)
}

// hasBoundsOf reports whether a result has a window's start, end and duration, under the contract's keys.
func hasBoundsOf(result schema.Result, file *schema.Window) bool {
	same := func(a, b *float64) bool { return a != nil && *a == *b }
	return !result.AIPerf &&
		same(result.StartUnix, &file.StartUnix) &&
		same(result.EndUnix, file.EndUnix) &&
		same(result.DurationS, file.DurationS)
}

// CheckClock compares a client's wall-clock bounds with its duration.
func CheckClock(start, end, durationS float64) []schema.Detail {
	wallS := end - start
	limitS := max(0.5, durationS/100)
	if wallS <= 0 || math.Abs(wallS-durationS) > limitS {
		return []schema.Detail{reason.ClockMismatch.Detailf(
			"from %s, end minus start is %.2f s and the duration is %.2f s; they may differ by %.2f s: "+
				"the client's clock stepped, or it timed something else", reason.Clock(start), wallS, durationS, limitS)}
	}
	return nil
}
