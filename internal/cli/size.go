package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Size is a flag that takes a number of bytes, such as 4096, 500MB or 1.5GiB.
type Size int64

var sizeUnits = map[string]float64{
	"": 1, "b": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "pb": 1e15,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "p": 1 << 50,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40, "pib": 1 << 50,
}

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	text = strings.ToLower(text)
	digits := strings.TrimRight(text, "kmgtpib")
	unit, knownUnit := sizeUnits[text[len(digits):]]
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)

	bytes := number * unit
	inRange := bytes >= 0 && bytes < math.MaxInt64 // NaN is not
	if err != nil || !knownUnit || !inRange {
		return errors.New("expected a size such as 4096, 500MB or 1GiB")
	}
	*s = Size(bytes)
	return nil
}

// Type implements pflag.Value.
func (*Size) Type() string { return "SIZE" }

func (s Size) String() string {
	value := float64(s)
	unit := ""
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value < 1024 {
			break
		}
		value /= 1024
		unit = next
	}
	return strconv.FormatFloat(math.Round(value*10)/10, 'f', -1, 64) + unit
}
