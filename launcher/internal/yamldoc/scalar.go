package yamldoc

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Text returns v, or fallback if it is absent.
func (v Value) Text(fallback string) string {
	if v.IsText() {
		return strings.TrimSpace(v.node.Value)
	}
	if v.Present() {
		v.Expected("a single value")
	}
	return fallback
}

// OneOf returns v, which must be one of choices. An empty fallback makes it required.
func (v Value) OneOf(fallback string, choices ...string) string {
	text := v.Text(fallback)
	if !slices.Contains(choices, text) {
		v.Expected("one of " + strings.Join(choices, ", "))
		return choices[0]
	}
	return text
}

// Int returns v, which must lie from low to high, or fallback if it is absent.
func (v Value) Int(fallback, low, high int) int {
	if !v.Present() {
		return fallback
	}
	number, err := strconv.ParseFloat(v.Text(""), 64)
	if err != nil || number != math.Trunc(number) || number < float64(low) || number > float64(high) {
		v.Expected(fmt.Sprintf("a whole number from %d to %d", low, high))
		return low
	}
	return int(number)
}

// Port returns v as a TCP port, or 0 if it is absent.
func (v Value) Port() int { return v.Int(0, 0, math.MaxUint16) }

// Bool returns v, or fallback if it is absent.
func (v Value) Bool(fallback bool) bool {
	switch strings.ToLower(v.Text(strconv.FormatBool(fallback))) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	v.Expected("true or false")
	return fallback
}

// Numbers reads a list, or one value, through parse.
func (v Value) Numbers(parse func(string) ([]int, error)) []int {
	numbers, err := parse(v.Joined())
	if err != nil {
		_ = v.Failf("%v", err)
	}
	return numbers
}

// Joined returns a list, or one value, as text with commas.
func (v Value) Joined() string {
	var texts []string
	for _, item := range v.List() {
		texts = append(texts, item.Text(""))
	}
	return strings.Join(texts, ",")
}
