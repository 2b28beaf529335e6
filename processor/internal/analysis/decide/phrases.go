package decide

import (
	"strconv"
	"unicode/utf8"

	"srtscope/internal/cli"
)

// fitting returns the first wording of an answer that fits on a line, else the last.
func fitting(wordings ...string) string {
	for _, wording := range wordings {
		if utf8.RuneCountInString(wording) <= cli.Width {
			return wording
		}
	}
	return wordings[len(wordings)-1]
}

// quantity gives a value of a figure. Only a time and a share have their unit, since the titles of the others tell it.
// It has more digits than usual if another value that stands beside it would else look the same.
func quantity(value float64, figure string, beside ...float64) string {
	const moreDigits = 6

	scale, unit := cli.Scale(value, figureNamed(figure).Unit)
	number := cli.Number(new(scale * value))
	for _, other := range beside {
		if other != value && cli.Number(new(scale*other)) == number {
			return strconv.FormatFloat(scale*value, 'g', moreDigits, 64) + unit
		}
	}
	return number + unit
}
