package decide

import (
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

// quantity gives a value of a figure. Only a time has its unit, since the titles of the others tell it.
func quantity(value float64, figure string) string {
	if figureNamed(figure).Unit == seconds {
		return cli.Duration(value)
	}
	return cli.Number(&value)
}
