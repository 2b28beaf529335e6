package engine

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoHostPartIsAddedToOneThatHoldsIt(t *testing.T) {
	var parts []*HostPart
	for _, table := range []map[string]*HostPart{raplZones, graceTypes, graceFields, graceMeters} {
		parts = slices.AppendSeq(parts, maps.Values(table))
	}

	for _, part := range parts {
		outermost := part
		for outermost.Within != nil {
			outermost = outermost.Within
			assert.False(t, part.AddsTo != 0 && part.AddsTo == outermost.AddsTo, "%s is within %s", part.Name, outermost.Name)
		}
		assert.Same(t, WholeNode, outermost, part.Name)
	}
}
