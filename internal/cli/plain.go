package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// isControl reports whether a terminal may act on r, or break or reorder a line at it.
func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Plain makes text from outside safe to print on a terminal. Control characters become
// spaces, line ends and tabs too, and bytes that are not UTF-8 become U+FFFD.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return ' '
		}
		return r
	}, text)
}

// plainError returns the message of err as Plain does, but keeps the lines that errors.Join
// gave it, and a line end just before a wrapped error. Any other may be part of a name.
func plainError(err error) string {
	message := err.Error()

	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		parts := joined.Unwrap()
		if len(parts) > 0 && errors.Join(parts...).Error() == message {
			var lines []string
			for _, part := range parts {
				lines = append(lines, plainError(part))
			}
			return strings.Join(lines, "\n")
		}
	}

	cause := errors.Unwrap(err)
	if cause == nil || !strings.HasSuffix(message, cause.Error()) {
		return Plain(message)
	}
	prefix := strings.TrimSuffix(message, cause.Error())
	if heading, ownLine := strings.CutSuffix(prefix, "\n"); ownLine {
		return Plain(heading) + "\n" + plainError(cause)
	}
	return Plain(prefix) + plainError(cause)
}

// PlainOnTerminal lets write fill w with data. If w is a terminal, control characters are written as \uXXXX.
func PlainOnTerminal(w io.Writer, write func(io.Writer) error) error {
	if !IsTerminal(w) {
		return write(w)
	}
	whole := transform.NewWriter(escaper{w}, runes.ReplaceIllFormed()) // it holds back a part of a character
	return errors.Join(write(whole), whole.Close())
}

// IsTerminal reports whether w is one.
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
