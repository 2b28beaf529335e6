package exposition

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
)

// newline is a line end inside a JSON string.
const newline = `\n`

// Splittable reports whether text is the inside of a JSON string in which
// every line end is spelled \n.
func Splittable(text []byte) bool {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c < ' ' || c == '"' {
			return false
		}
		if c != '\\' {
			continue
		}

		i++
		if i == len(text) {
			return false
		}
		if text[i] != 'u' {
			if strings.IndexByte(`"n\/bfrt`, text[i]) < 0 {
				return false
			}
			continue
		}

		if i+4 >= len(text) {
			return false
		}
		if code, err := strconv.ParseUint(string(text[i+1:i+5]), 16, 16); err != nil || code == '\n' {
			return false
		}
	}
	return true
}

// lineLength returns the length of the first line of splittable text, with its
// line end if it has one.
func lineLength(text []byte) int {
	for i := 0; ; i += 2 {
		next := bytes.IndexByte(text[i:], '\\')
		if next < 0 {
			return len(text)
		}

		i += next
		if text[i+1] == 'n' {
			return i + len(newline)
		}
	}
}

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

// unescape decodes splittable text that is cut between escapes.
func unescape(text []byte) string {
	quoted := `"` + string(text) + `"`
	// Go's escapes are JSON's, but for \/ and surrogates, which it refuses. It is several times faster.
	decoded, err := strconv.Unquote(quoted)
	if err != nil {
		_ = json.Unmarshal([]byte(quoted), &decoded) // Splittable has vouched for it
	}
	return decoded
}

// guessHead returns the length of a sample line's series and the space after
// it, or 0. The guess is wrong if a label value holds "} ".
func guessHead(line []byte) int {
	space := bytes.IndexByte(line, ' ')
	if space < 0 || line[0] == '#' {
		return 0
	}
	if bytes.IndexByte(line[:space], '{') < 0 {
		return space + 1
	}
	if brace := bytes.Index(line, []byte("} ")); brace >= 0 {
		return brace + 2
	}
	return 0
}

// maxCountedNames is far above the metrics of any real body.
const maxCountedNames = 10_000

// CountLines returns how many sample lines each metric has in a body given as the
// inside of a JSON string. It parses no label, and so costs little whatever the body holds.
func CountLines(escaped []byte) map[string]int {
	counts := map[string]int{}
	if !Splittable(escaped) {
		return counts
	}

	for line := range EscapedLines(escaped) {
		end := bytes.IndexAny(line, `{ \`)
		if end <= 0 || line[0] == '#' {
			continue
		}
		if name := string(line[:end]); counts[name] > 0 || len(counts) < maxCountedNames {
			counts[name]++
		}
	}
	return counts
}
