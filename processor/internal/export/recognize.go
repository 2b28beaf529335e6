package export

import (
	"bytes"
	"io"
	"regexp"

	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// headBytes holds the first sample of a text format, with all its labels.
const headBytes = 1 << 20

var (
	// Other tools write OpenMetrics too, but without our run_id, and without the half millisecond.
	openMetricsStart = regexp.MustCompile(`^[\w:]+\{(.*,)?run_id="[0-9a-f]{16}".*\} \S+ -?\d+\.\d{3}5\n`)

	serverMetricsStart = regexp.MustCompile(`^\{"timestamp_ns":-?\d+,"metrics":\{"(\\.|[^"\\])*":\[\{"labels":\{`)
	// srt-slurm writes that format too, in Python, which gives a whole number a fraction.
	pythonValue = regexp.MustCompile(`"value":-?\d+\.0\}`)
)

// Recognize reports whether content starts and ends as one of the Formats writes it, in this release or an earlier one.
func Recognize(content *io.SectionReader) bool {
	head, err := io.ReadAll(io.NewSectionReader(content, 0, headBytes))
	if err != nil {
		return false
	}

	switch {
	case endsWith(content, openMetricsEnd):
		return string(head) == openMetricsEnd || openMetricsStart.Match(head)
	case endsWith(content, "}]}}\n"):
		return serverMetricsStart.Match(head) && !pythonValue.Match(head)
	case endsWith(content, string(ipc.Magic)):
		return startsAsOurArrow(head)
	}
	return false
}

func endsWith(content *io.SectionReader, end string) bool {
	tail := make([]byte, len(end))
	n, _ := content.ReadAt(tail, content.Size()-int64(len(end))) // a failure reads less
	return string(tail[:n]) == end
}

// startsAsOurArrow compares the bytes of the schema. A file that a user derived from ours
// may have the same columns and metadata, but other libraries lay them out differently.
func startsAsOurArrow(head []byte) bool {
	var empty bytes.Buffer
	if err := ipc.NewWriter(&empty, ipc.WithSchema(arrowSchema)).Close(); err != nil {
		return false
	}

	const endOfStreamBytes = 8
	schemaMessage := empty.Bytes()[:empty.Len()-endOfStreamBytes]
	rest, isArrow := bytes.CutPrefix(head, []byte("ARROW1\x00\x00"))
	return isArrow && bytes.HasPrefix(rest, schemaMessage)
}
