package main

import (
	"fmt"
	"io"
	"time"

	"srtscope/internal/cli"
)

// progressLine returns a function that shows progress if w is a terminal, and
// one that clears it.
func progressLine(w io.Writer) (show func(done, total int64), erase func()) {
	if !cli.IsTerminal(w) {
		return nil, func() {}
	}

	const eraseLine = "\r\x1b[K"
	var shown time.Time
	show = func(done, total int64) {
		if time.Since(shown) >= 100*time.Millisecond && total > 0 {
			shown = time.Now()
			fmt.Fprintf(w, eraseLine+"reading the capture: %d%% of %s", 100*done/total, cli.Size(total))
		}
	}
	return show, func() { fmt.Fprint(w, eraseLine) }
}
