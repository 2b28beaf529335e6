package cli

import (
	"errors"
	"strings"
	"unicode"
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
