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

func TestANounAgreesWithTheCountThatIsPrinted(t *testing.T) {
	for count, want := range map[float64]string{0: "0 rows", 0.5: "0 rows", 0.6: "1 row", 1: "1 row", 1.4: "1 row", 1.5: "2 rows", 11: "11 rows"} {
		if got := HowMany(count, "row"); got != want {
			t.Errorf("got %q for %g, want %q", got, count, want)
		}
	}
}
