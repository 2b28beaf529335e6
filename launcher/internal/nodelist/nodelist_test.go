package nodelist

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"n[1-2,07-10],a b":   "n1 n2 n07 n08 n09 n10 a b",
		"n[99-100]-ib":       "n99-ib n100-ib",
		"a[1-2]b[3-4]":       "a1b3 a1b4 a2b3 a2b4",
		"a[1-2]b[3-4]c[5-6]": "a1b3c5 a1b3c6 a2b3c5 a2b3c6 a1b4c5 a1b4c6 a2b4c5 a2b4c6",
	} {
		nodes, err := Expand(list, 8)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(nodes, " "))
	}
	for _, list := range []string{"", "n[3-1]", "n[1,,2]", "n[]", "n[1", "n1]", "n[[1]]", "a/b", "n[1-9]", "a[1-3]b[1-3]", strings.Repeat("[0-999999999]", 99)} {
		_, err := Expand(list, 8)
		require.Error(t, err, list)
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("gpu[01-03,7]x[1-2],login")
	f.Fuzz(func(t *testing.T, list string) {
		nodes, err := Expand(list, 1000)
		if err != nil {
			return
		}
		require.LessOrEqual(t, len(nodes), 1000)
		for _, node := range nodes {
			require.Regexp(t, `^[\w.-]+$`, node)
		}
	})
}
