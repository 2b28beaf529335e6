package status

import (
	"bufio"
	"io"

	"srtscope/processor/internal/capture"
)

// maxFirstLine keeps a file that starts with no lines from being read for long.
const maxFirstLine = 4 << 20

// addFirstRound lists the endpoints that a plain segment began with, and that its end no longer has.
// Without a plan, nothing else tells of a target that has been down for long.
func (r *segmentReader) addFirstRound(file io.Reader) {
	lines := bufio.NewScanner(io.LimitReader(file, maxParsedBytes))
	lines.Buffer(nil, maxFirstLine)

	seen := map[*capture.Endpoint]bool{}
	for len(seen) < maxSkimmedRecords && lines.Scan() {
		line, isRecord := capture.DecodeLine(lines.Bytes())
		if !isRecord {
			return
		}
		endpoint := r.parser.Endpoint(&line)
		if seen[endpoint] {
			return
		}
		seen[endpoint] = true
		r.historyOf(endpoint, line.TimestampNS)
	}
}
