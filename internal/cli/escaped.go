package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"srtscope/internal/atomicfile"
)

// Logger returns the logger of a command. It escapes control characters.
func Logger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(escaper{cmd.ErrOrStderr()}, nil))
}

// PrintJSON writes v as indented JSON, with every control character escaped.
func PrintJSON(w io.Writer, v any) error { return atomicfile.EncodeJSON(escaper{w}, v) }

// PrintJSONLine is PrintJSON on one line.
func PrintJSONLine(w io.Writer, v any) error { return json.NewEncoder(escaper{w}).Encode(v) }

// PlainOnTerminal lets write fill w with data. If w is a terminal, control characters are written as \uXXXX.
func PlainOnTerminal(w io.Writer, write func(io.Writer) error) error {
	if !IsTerminal(w) {
		return write(w)
	}
	whole := transform.NewWriter(escaper{w}, runes.ReplaceIllFormed()) // it holds back a part of a character
	return errors.Join(write(whole), whole.Close())
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// escaper writes as \uXXXX the control characters that encoding/json and log/slog leave
// as they are. Line ends pass, since both escape those of a value. No Write may split a character.
type escaper struct{ w io.Writer }

func (e escaper) Write(text []byte) (int, error) {
	needsEscape := func(r rune) bool { return r != '\n' && isControl(r) }

	escaped := text
	if !utf8.Valid(text) || bytes.ContainsFunc(text, needsEscape) {
		escaped = nil
		for _, r := range string(text) {
			if needsEscape(r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, r)
			} else {
				escaped = utf8.AppendRune(escaped, r)
			}
		}
	}

	if _, err := e.w.Write(escaped); err != nil {
		return 0, err
	}
	return len(text), nil
}
