package window

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"

	"srtscope/internal/atomicfile"
	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/openfile"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// RequestSource says where a window's requests are. They are read only when they are needed, one window at a time.
type RequestSource struct {
	Count int
	// Stored is the window's own file of requests. If it is "", they are those of one run in the client's file.
	Stored string
	File   string
	Run    int
}

var requestColumns = []string{"start_ns", "ttft_s", "tpot_s", "e2e_s", "max_itl_s", "input_tokens", "output_tokens", "ok", "error"}

// requestNumbers returns the fields of the columns between start_ns and ok.
func requestNumbers(r *client.Request) []*float64 {
	return []*float64{&r.FirstTokenS, &r.PerTokenS, &r.EndToEndS, &r.LongestGapS, &r.InputTokens, &r.OutputTokens}
}

func writeRequests(logDir, id string, requests []client.Request, progress func()) error {
	return atomicfile.Write(requestsPath(logDir, id), dirOf(logDir), func(w io.Writer) error {
		out := csv.NewWriter(bufio.NewWriterSize(w, 256<<10))
		if err := out.Write(requestColumns); err != nil {
			return err
		}

		var row []string
		for i := range requests {
			progress()
			row = appendCells(row[:0], &requests[i])
			if err := out.Write(row); err != nil {
				return err
			}
		}
		out.Flush() // and with it the buffer, which csv adopts
		return out.Error()
	})
}

// appendCells leaves a cell empty for what is unknown.
func appendCells(row []string, r *client.Request) []string {
	start := ""
	if r.StartNS != client.NoStart {
		start = strconv.FormatInt(r.StartNS, 10)
	}
	row = append(row, start)

	for _, number := range requestNumbers(r) {
		cell := ""
		if maybe.Known(*number) {
			cell = strconv.FormatFloat(*number, 'g', -1, 64)
		}
		row = append(row, cell)
	}
	return append(row, strconv.FormatBool(r.OK), r.Error)
}

// ReadStored returns the requests of a source that has a file of its own. Later releases may add columns to that.
func (s *RequestSource) ReadStored() ([]client.Request, error) {
	file, _, err := openfile.Regular(s.Stored)
	if _, namesFile := errors.AsType[*fs.PathError](err); namesFile {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Stored, err)
	}
	defer file.Close()

	rows := csv.NewReader(file)
	rows.ReuseRecord = true
	header, err := rows.Read()
	if err != nil || len(header) < len(requestColumns) || !slices.Equal(header[:len(requestColumns)], requestColumns) {
		return nil, fmt.Errorf("%s: line 1 is not its header", s.Stored)
	}

	requests := make([]client.Request, 0, min(s.Count, client.MaxRequests))
	for len(requests) < cap(requests) {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%s is cut short: it has %d of %s", s.Stored, len(requests), reason.HowMany(s.Count, "request"))
		}

		var request client.Request
		if err != nil || parseCells(row, &request) != nil {
			return nil, fmt.Errorf("%s: line %d is not a request", s.Stored, len(requests)+2)
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func parseCells(row []string, r *client.Request) (err error) {
	r.StartNS = client.NoStart
	if row[0] != "" {
		r.StartNS, err = strconv.ParseInt(row[0], 10, 64)
		if err != nil {
			return err
		}
	}

	numbers := requestNumbers(r)
	for i, number := range numbers {
		*number = maybe.Unknown
		if cell := row[1+i]; cell != "" {
			*number, err = strconv.ParseFloat(cell, 64)
			if err != nil {
				return err
			}
		}
	}

	rest := row[1+len(numbers):]
	r.OK, err = strconv.ParseBool(rest[0])
	if !r.OK {
		r.Error = rest[1] // only here, since any cell keeps its whole line in memory
	}
	return err
}

// HasTimedRequests reports whether RequestStartNS can give a time.
func (w *Window) HasTimedRequests() bool {
	return w.Requests != nil && w.Result.Clock != nil && w.Placed()
}

// RequestStartNS returns when a request started, in Unix time, or nil. In a window with inferred bounds it has their doubt.
func (w *Window) RequestStartNS(r client.Request) *int64 {
	if !w.HasTimedRequests() || r.StartNS == client.NoStart {
		return nil
	}

	switch clock := w.Result.Clock; {
	case clock.Kind == client.UnixClock && w.Exact():
		return &r.StartNS
	case w.clockOffsetNS != nil:
		return new(r.StartNS + *w.clockOffsetNS)
	default:
		return new(r.StartNS - schema.Nanoseconds(clock.StartS) + w.StartNS)
	}
}
