package exposition

import "iter"

// EscapedLines yields the lines of text that is Splittable, each with its line end. They share its memory.
func EscapedLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; len(rest) > 0; {
			length := lineLength(rest)
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}
