package reason

import (
	"strings"
	"testing"
)

func TestListNamesCountsWhatItDoesNotName(t *testing.T) {
	for names, want := range map[string]string{
		"":           "",
		"a":          "a",
		"abcdefgh":   "a, b, c, d, e, f, g, h",
		"abcdefghij": "a, b, c, d, e, f, g, h and 2 more",
	} {
		if got := ListNames(strings.Split(names, "")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestClockIsInUTC(t *testing.T) {
	if got, want := Clock(86_400+3_661.5), "1970-01-02 01:01:01.5 UTC"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
