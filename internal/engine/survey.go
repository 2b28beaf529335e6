package engine

import (
	"bytes"
	"strings"

	"srtscope/internal/exposition"
	"srtscope/schema"
)

// Survey tells from an endpoint's metric names what serves it. The zero value
// has seen nothing.
type Survey struct {
	Samples   int
	Simulated bool
	best      int // 1 + the index in All of the best engine seen

	hostPower    bool
	nodeExporter bool
}

// MaxGlancedLine is the longest line that the sidecar parses. Its labels take many times its length in memory.
const MaxGlancedLine = 16 << 10

// SurveyBody looks at the names in a body without parsing their lines.
func SurveyBody(body []byte) Survey {
	var s Survey
	var last []byte
	for line := range exposition.SampleLines(body) {
		if len(line) > MaxGlancedLine {
			continue
		}
		if hasName(line, last) {
			s.Samples++
			continue
		}
		name := line[:max(0, bytes.IndexAny(line, nameEnds))]
		// Until one line has parsed, the body may be an HTML page. Parsing more would hold up a tick.
		if s.Samples > 0 && len(name) > 0 {
			s.Add(string(name))
		} else if sample, ok := exposition.ParseSample(string(line)); ok {
			s.Add(sample.Name)
		} else {
			continue
		}
		last = name
	}
	return s
}

const nameEnds = "{ \t"

func hasName(line, name []byte) bool {
	rest, ok := bytes.CutPrefix(line, name)
	return ok && len(name) > 0 && len(rest) > 0 && strings.IndexByte(nameEnds, rest[0]) >= 0
}

// Add notes one sample.
func (s *Survey) Add(metric string) {
	s.Samples++
	s.Simulated = s.Simulated || metric == SimulatedMetric
	s.hostPower = s.hostPower || IsHostPower(metric)
	s.nodeExporter = s.nodeExporter || metric == CollectorSuccess
	if index, _ := Split(metric); index >= 0 && (s.best == 0 || index+1 < s.best) {
		s.best = index + 1
	}
}

// Engine returns the engine's name, or "" if it is unknown.
func (s Survey) Engine() string {
	if s.best == 0 {
		return ""
	}
	return All[s.best-1].Name
}

// Problem says why the endpoint gives no engine metrics and what to change, or
// returns "". planned is the engine that the job names, if any.
func (s Survey) Problem(role, planned string) string {
	switch {
	case role == schema.RoleHost:
		return s.hostProblem()
	case s.Samples == 0 && role == schema.RoleGPU:
		return "answers with no samples: check that the exporter sees the node's GPUs"
	case s.Samples == 0:
		return "answers with no samples: turn its metrics on (" + EnableHint(planned) + ")"
	case s.Engine() == DynamoWorker && role != schema.RoleFrontend:
		return "is a Dynamo worker with no engine metrics: turn them on (" + EnableHint(planned) +
			"); in sidecar mode they are on the engine's own port, so add that with --target"
	}
	return ""
}
