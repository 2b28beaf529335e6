package settings

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALabelSpeltLikeARolesKeyLosesNoValue(t *testing.T) {
	set := NewSet()
	set.Add(Key{Name: "size"}, "prefill", "1")
	set.Add(Key{Name: "size"}, "decode", "2")
	set.Add(Key{Name: "size"}, "", "3")
	set.Add(Key{Name: "decode.size"}, "decode", "4")

	got, _ := set.Flatten()
	assert.Equal(t, map[string]string{"prefill.size": "1", "decode.size": "2 | 4", "size": "3"}, got)
}

func TestTheLimitOnValues(t *testing.T) {
	set := NewSet()
	var kept []string
	for i := 10; i < 10+32; i++ {
		kept = append(kept, strconv.Itoa(i))
		set.Add(Key{Name: "size"}, "", strconv.Itoa(i))
	}
	got, _ := set.Flatten()
	assert.Equal(t, strings.Join(kept, " | "), got["size"])

	set.Add(Key{Name: "size"}, "", "99")
	got, _ = set.Flatten()
	assert.Equal(t, strings.Join(kept, " | ")+" | ... (cut: 1 more)", got["size"])
}

func TestLongNamesValuesAndListsAreCut(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	set := NewSet()
	set.Add(Key{Name: megabyte}, "", megabyte)
	for i := range 10 {
		set.Add(Key{Name: "list"}, "", strconv.Itoa(i)+megabyte[:199])
	}

	got, _ := set.Flatten()
	cut := megabyte[:228] + "... (cut from 1048576 bytes)"
	assert.Equal(t, cut, got[cut])
	assert.Len(t, got["list"], 1024)
	assert.True(t, strings.HasSuffix(got["list"], "... (cut from 2027 bytes)"))
}

func TestTheLimitOnKeysTakesTheLeastImportant(t *testing.T) {
	set := NewSet()
	for i := range 300 {
		set.Add(Key{Name: fmt.Sprintf("a%03d", i), Source: Other}, "", "1")
	}
	_, notes := set.Flatten()
	assert.Empty(t, notes)

	set.Add(Key{Name: "model", Source: Run}, "", "m")
	set.Add(Key{Name: "size", Source: Engine}, "", "1")
	got, notes := set.Flatten()
	assert.Len(t, got, 300)
	assert.Subset(t, got, map[string]string{"model": "m", "size": "1", "a297": "1"})
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "leave out 2 keys")
}
