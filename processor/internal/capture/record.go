package capture

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"math"

	"srtscope/schema"
)

// recordStart begins every record, whoever wrote it.
const recordStart = `{"`

// decodeRecord is the plain way to read a line.
func decodeRecord(line []byte) (schema.Record, bool) {
	r := schema.Record{TimestampNS: math.MinInt64}
	err := json.Unmarshal(line, &r)
	return r, err == nil && r.TimestampNS != math.MinInt64 && r.EndpointURL != "" && (r.Text != nil || r.Error != "")
}

// envelopeBytes is how far from a line's ends the keys other than text are looked for.
const envelopeBytes = 2048

// placeholder stands in for the text. No capture holds it, so finding it in
// the decoded envelope proves that the right key was replaced.
var placeholder = rand.Text()

// splitRecord is the fast way. It guesses where the text lies, and decodes only
// the envelope around it. If the text then proves to be the inside of a JSON
// string, the record is what decodeRecord gives; FuzzSplitRecord checks that.
func splitRecord(line []byte) (r schema.Record, start, end int, ok bool) {
	const key = `"text":`
	start = bytes.Index(line[:min(len(line), envelopeBytes)], []byte(key))
	if start < 0 {
		return r, 0, 0, false
	}
	rest, quoted := bytes.CutPrefix(bytes.TrimLeft(line[start+len(key):], " "), []byte(`"`))
	start = len(line) - len(rest)

	tail := max(start, len(line)-envelopeBytes)
	if bytes.HasSuffix(line, []byte(`"}`)) {
		end = len(line) - len(`"}`)
	}
	if i := bytes.LastIndex(line[tail:], []byte(`\n"`)); i >= 0 {
		end = tail + i + len(`\n`)
	}
	if !quoted || end < start {
		return r, 0, 0, false
	}

	envelope := append(append(line[:start:start], placeholder...), line[end:]...)
	r, ok = decodeRecord(envelope)
	return r, start, end, ok && r.Text != nil && *r.Text == placeholder
}
