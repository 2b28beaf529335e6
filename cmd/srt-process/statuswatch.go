package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"srtscope/internal/cli"
	"srtscope/schema"
)

const (
	refreshEvery = 2 * time.Second
	// maxAbsence is how long a watch waits for a directory that it cannot read. A sidecar
	// makes one that was removed again within seconds, but NFS may take half a minute to show that.
	maxAbsence = time.Minute
)

// watch shows a status again and again.
type watch struct {
	read    func() (*schema.Status, error)
	show    func(*schema.Status) error
	notices io.Writer
}

// follow begins with a status, and returns the last that it showed.
func (w watch) follow(ctx context.Context, status *schema.Status) (*schema.Status, error) {
	for {
		if err := w.show(status); err != nil || status.State != schema.CaptureRunning {
			return status, err
		}

		next, err := w.next(ctx)
		if ctx.Err() != nil {
			return status, nil
		}
		if err != nil {
			return nil, err
		}
		status = next
	}
}

func (w watch) next(ctx context.Context) (*schema.Status, error) {
	for waited := time.Duration(0); ; waited += refreshEvery {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(refreshEvery):
		}

		status, err := w.read()
		if err == nil || waited >= maxAbsence || ctx.Err() != nil {
			return status, err
		}
		if waited == 0 {
			fmt.Fprintf(w.notices, "waiting up to %s: %s\n", maxAbsence, cli.Plain(err.Error()))
		}
	}
}

// statusScreen returns how a watch shows each status: over the last on a terminal, and else after it.
func statusScreen(out io.Writer, dir string, asJSON bool) func(*schema.Status) error {
	if asJSON {
		return func(s *schema.Status) error { return cli.PrintJSONLine(out, s) }
	}

	return func(s *schema.Status) error {
		var text strings.Builder
		fmt.Fprint(&text, time.Now().Format(time.TimeOnly), "  ")
		if err := printStatus(&text, dir, s); err != nil {
			return err
		}

		width, height, isTerminal := terminalSize(out)
		if !isTerminal {
			_, err := fmt.Fprintln(out, text.String())
			return err
		}

		const clearScreen = "\x1b[H\x1b[J"
		screen := text.String()
		if s.State == schema.CaptureRunning { // the last one stays, and so may scroll
			screen = fitted(screen, width, height)
		}
		_, err := fmt.Fprint(out, clearScreen+screen)
		return err
	}
}

// terminalSize is 0 by 0 for a terminal that does not tell.
func terminalSize(out io.Writer) (width, height int, isTerminal bool) {
	file, isFile := out.(*os.File)
	if !isFile {
		return 0, 0, false
	}
	width, height, err := term.GetSize(int(file.Fd()))
	return width, height, err == nil
}

// fitted cuts text so that its first lines, which matter most, do not scroll away.
func fitted(text string, width, height int) string {
	const more = "... run without --watch to see the rest\n"

	var screen strings.Builder
	rows := 2 // for that line and the cursor
	for line := range strings.Lines(text) {
		length := len(strings.TrimSuffix(line, "\n"))
		wraps := max(length-1, 0) / max(width, 1)
		rows += 1 + wraps
		if height > 0 && rows > height {
			return screen.String() + more
		}
		screen.WriteString(line)
	}
	return text
}
