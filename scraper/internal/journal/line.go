package journal

import (
	"iter"
	"unicode/utf8"

	"srtscope/schema"
)

// pieceBytes of a body are escaped at a time, since that can make them six times as long. Most bodies are one piece, and one write.
const pieceBytes = 1 << 20

// lineEnd follows the text of a record.
const lineEnd = "\"}\n"

// pieces yields the line of an entry. Each piece lies in buffer, and lasts until the next.
func pieces(e Entry, buffer *[]byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		text, rest := cutPiece(e.Body)
		*buffer = e.Record.AppendLine((*buffer)[:0], text)

		for len(rest) > 0 {
			if !yield((*buffer)[:len(*buffer)-len(lineEnd)]) {
				return
			}
			text, rest = cutPiece(rest)
			*buffer = schema.AppendEscaped((*buffer)[:0], text)
			*buffer = append(*buffer, lineEnd...)
		}
		yield(*buffer)
	}
}

// cutPiece never cuts a character in two.
func cutPiece(body []byte) (piece, rest []byte) {
	if len(body) <= pieceBytes {
		return body, nil
	}
	for end := pieceBytes; end > pieceBytes-utf8.UTFMax; end-- {
		if utf8.RuneStart(body[end]) {
			return body[:end], body[end:]
		}
	}
	return body[:pieceBytes], body[pieceBytes:]
}
