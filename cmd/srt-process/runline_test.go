package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func TestARunWithoutALimitSaysWhatItsSentenceSays(t *testing.T) {
	row := schema.WindowRow{Bounds: schema.Bounds{WindowID: new("w")}}
	for want, limit := range map[string]schema.Limit{
		"none shown":        {},
		"unknown":           {LacksEvidence: true},
		"unexplained queue": {Workers: []string{"agg-0"}},
	} {
		limit.WindowIDs = []string{"w"}
		summary := &schema.Summary{Windows: []schema.WindowRow{row}, Limits: []schema.Limit{limit}}
		assert.Equal(t, want, limitOfRun(summary, &point{windows: summary.Windows}))
	}
}
