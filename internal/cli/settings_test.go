package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func TestASettingWithTwoValuesComesBeforeOneThatWentUnrecorded(t *testing.T) {
	settings := []schema.DifferingSetting{
		{Key: "unrecorded", Values: map[string]*string{"a": new("8"), "b": new("8"), "c": nil}},
		{Key: "both", Values: map[string]*string{"a": new("8"), "b": new("32"), "c": nil}},
		{Key: "differs", Values: map[string]*string{"a": new("8"), "b": new("32"), "c": new("8")}},
		{Key: "tag", Values: map[string]*string{"a": new("8"), "b": nil, "c": nil}, IsTag: true},
	}

	var keys, unrecorded []string
	for _, setting := range SortedSettings(settings) {
		keys = append(keys, setting.Key)
		if MerelyUnrecorded(setting) {
			unrecorded = append(unrecorded, setting.Key)
		}
	}
	assert.Equal(t, []string{"tag", "both", "differs", "unrecorded"}, keys)
	assert.Equal(t, []string{"unrecorded"}, unrecorded)
}
