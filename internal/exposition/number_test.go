package exposition

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// requireEqualsStrconv tries a number at the end of a body, and with more lines after it, as the fast path needs.
func requireEqualsStrconv(t *testing.T, text string) {
	want, wantOK := parseFloat(text)
	for _, after := range []string{"", strings.Repeat("7", longestNumber)} {
		got, length, ok := plainNumber([]byte(text + newline + after))
		if ok != wantOK || (ok && (length != len(text) || math.Float64bits(got) != math.Float64bits(want))) {
			require.Failf(t, "another number", "%q gives %v, %d, %v; strconv gives %v, %v", text, got, length, ok, want, wantOK)
		}
	}
}

func TestPlainNumberRoundsAsStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50_000 {
		digits := fmt.Sprint(random.Uint64(), random.Uint64())
		digits = strings.ReplaceAll(digits, " ", "")[:1+random.IntN(22)]
		point := random.IntN(len(digits) + 1)

		requireEqualsStrconv(t, digits)
		requireEqualsStrconv(t, digits+".0")
		requireEqualsStrconv(t, digits[:point]+"."+digits[point:])
		requireEqualsStrconv(t, fmt.Sprintf("%s.%se+%02d", digits[:point], digits[point:], random.IntN(12)))
	}
}

// Between 2^52 and 2^53 floats are whole, so each .5 is a tie, which goes to the even one.
func TestPlainNumberAtTies(t *testing.T) {
	for whole := int64(1 << 52); whole < 1<<52+4; whole++ {
		for _, fraction := range []string{".499", ".5", ".500", ".501"} {
			requireEqualsStrconv(t, strconv.FormatInt(whole, 10)+fraction)
			requireEqualsStrconv(t, strconv.FormatInt(2*whole+1, 10))
		}
	}
}

func FuzzPlainNumber(f *testing.F) {
	for _, seed := range []string{
		"0", "12.0", "1.32435563e+08", "0.1", "123456789012345e+22", "9007199254740993", "1.e+05", "1e+23", ".5", "-0", "1e+5", ".",
		"12345678.0", "9999999999999999999e+09", ".0", "1.7861946270061589e+09", "1\xb0.0", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) < longestNumber && !strings.Contains(text, `\`) {
			requireEqualsStrconv(t, text)
		}
	})
}
