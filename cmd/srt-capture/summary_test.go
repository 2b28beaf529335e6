package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func TestACollectorsNoteRepeatsNoFaultAndLosesNoCause(t *testing.T) {
	faults := []schema.Detail{
		{Code: schema.CollectorInterrupted, Message: "a signal ended the run before its benchmark"},
		{Code: schema.CollectorException, Message: "the collector failed"},
	}
	notes := []schema.Detail{
		{Code: schema.CollectorInterrupted, Message: "a signal ended the run"},
		{Code: schema.CollectorException, Message: "disk full"},
		{Code: schema.EndpointResolutionFailed, Message: "node1 never resolved"},
	}

	assert.Equal(t, []schema.Detail{
		{Code: schema.CollectorInterrupted, Message: "a signal ended the run before its benchmark"},
		{Code: schema.CollectorException, Message: "the collector failed (disk full)"},
		{Code: schema.EndpointResolutionFailed, Message: "node1 never resolved"},
	}, withNotes(faults, notes))
}
