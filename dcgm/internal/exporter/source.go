package exporter

import "srtscope/internal/engine"

// IsAgent reports whether a Source is srt-dcgm.
func IsAgent(source string) bool {
	return source == agentSource(engine.SourceDCGM) || source == agentSource(engine.SourceNVML)
}
