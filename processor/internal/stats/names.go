package stats

import (
	"cmp"
	"slices"
	"strings"

	"srtscope/schema"
)

var roleOrder = []string{schema.RoleFrontend, schema.RolePrefill, schema.RoleDecode, schema.RoleAgg}

// RoleOfWorker returns the role that a worker's name starts with, as in decode-0.
func RoleOfWorker(name string) string {
	role, _, _ := strings.Cut(name, "-")
	return role
}

// CompareRoles orders roles as a request passes them.
func CompareRoles(a, b string) int {
	return cmp.Or(slices.Index(roleOrder, a)-slices.Index(roleOrder, b), cmp.Compare(a, b))
}

// CompareWorkers orders the workers of a role, so that decode-10 follows decode-9.
func CompareWorkers(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
