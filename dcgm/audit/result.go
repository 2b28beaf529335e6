package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"srtscope/internal/client"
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
