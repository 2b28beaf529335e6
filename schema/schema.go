// Package schema defines every file that srtscope reads or writes, and the
// version of each format. docs/details/formats.md describes the files for people.
//
// docs/reference/tables.md is generated from the comments on the fields of the tables' rows.
// A column that holds a figure needs none, since the table of figures gives its meaning.
//
// Formats only grow: a key or a column is never renamed or removed. Their types grow
// with them, so name the fields in a literal, as Go asks for its own library.
package schema

import "fmt"

// Format versions. A reader accepts its own version and all earlier ones.
const (
	CaptureVersion = 1 // records and capture.json
	PowerVersion   = 1 // manifest.json and windows; set by the upstream contract
	WindowVersion  = 1 // the files in windows/ of the log directory
	TablesVersion  = 1 // the Parquet tables and summary.json
)

// Roles of a target.
const (
	RoleFrontend = "frontend"
	RolePrefill  = "prefill"
	RoleDecode   = "decode"
	RoleAgg      = "agg"
	RoleGPU      = "gpu"
	RoleHost     = "host" // an exporter of a node's CPU power, or of its whole power
)

// IsServerRole reports whether targets of a role serve requests, as opposed to watching the hardware.
func IsServerRole(role string) bool { return role != RoleGPU && role != RoleHost }

// VersionError refuses a file that a later release wrote.
type VersionError struct {
	File             string
	Found, Supported int
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("%s has format version %d, and this srtscope reads up to version %d: upgrade srtscope",
		e.File, e.Found, e.Supported)
}

// CheckVersion returns a *VersionError if found is newer than supported.
func CheckVersion(file string, found, supported int) error {
	if found > supported {
		return &VersionError{File: file, Found: found, Supported: supported}
	}
	return nil
}
