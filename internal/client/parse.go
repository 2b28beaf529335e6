package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// Parse reads a client's file: one JSON object or, as SGLang appends them,
// several. It returns at least one Result. zone is that of times written without one.
func Parse(data []byte, zone *time.Location) ([]Result, error) {
	data = NullNonFinite(data)
	decoder := json.NewDecoder(bytes.NewReader(data))

	var results []Result
	for {
		var o object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) && len(results) > 0 {
			return results, nil
		}
		if err != nil {
			line := lineOfError(data, decoder.InputOffset(), err)
			return nil, fmt.Errorf("line %d: %w: expected the JSON object that the client writes", line, err)
		}

		result, err := readObject(o, zone)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
}

func lineOfError(data []byte, offset int64, err error) int {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(syntax.Offset, int64(len(data)))
	}
	return 1 + bytes.Count(data[:offset], []byte("\n"))
}

// IndexFor picks, of several results, the last one of the given concurrency, else the last.
func IndexFor(results []Result, concurrency int) int {
	last := len(results) - 1
	for i := last; i >= 0; i-- {
		if limit := results[i].Concurrency; limit != nil && *limit == float64(concurrency) {
			return i
		}
	}
	return last
}

// NullNonFinite replaces the NaN and Infinity that Python writes into JSON by null.
func NullNonFinite(data []byte) []byte {
	if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) {
		return data
	}

	out := make([]byte, 0, len(data))
	quoted := false
	for len(data) > 0 {
		if length := nonFiniteLength(data); length > 0 && !quoted {
			out = append(out, "null"...)
			data = data[length:]
			continue
		}

		length := 1
		if data[0] == '\\' && len(data) > 1 {
			length = 2
		} else if data[0] == '"' {
			quoted = !quoted
		}
		out = append(out, data[:length]...)
		data = data[length:]
	}
	return out
}

// nonFiniteLength returns the length of such a word at the start of data, or 0.
func nonFiniteLength(data []byte) int {
	if first := data[0]; first != 'N' && first != 'I' && first != '-' {
		return 0
	}
	for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
		if bytes.HasPrefix(data, []byte(word)) {
			return len(word)
		}
	}
	return 0
}
