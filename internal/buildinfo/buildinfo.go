// Package buildinfo says which build is running.
package buildinfo

import (
	"runtime/debug"

	"srtscope/schema"
)

// The Makefile sets these at link time.
var (
	version = "devel"
	commit  = ""
)

// Program describes this build under the given program name.
func Program(name string) schema.Program {
	p := schema.Program{Name: name, Version: version, Commit: commit}
	if info, ok := debug.ReadBuildInfo(); ok && p.Commit == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				p.Commit = setting.Value
			}
		}
	}
	return p
}
