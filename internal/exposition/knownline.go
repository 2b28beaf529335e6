package exposition

import "math"

type lineKind uint8

const (
	ignored     lineKind = iota // head is the whole line
	bad                         // likewise
	wholeSample                 // likewise, since guessHead is wrong about it
	sample                      // head ends where the value begins
)

// line is a line as it was last seen. It takes 64 bytes, which a CPU fetches at once.
type line struct {
	head     string
	next     *line
	value    float64
	series   int32
	headSize int32 // unescaped
	kind     lineKind
	varies   bool // its value has changed at some time
	tailSize uint8
	tail     [21]byte // the value as it was spelled, and the line end, if they fit
}

// match tells whether escaped starts with l, as it was or with a new plain number, which l then takes on.
// It returns the length of that line, escaped and not, or 0 if it is another.
func (l *line) match(escaped []byte) (length, size int) {
	if l == nil || len(escaped) < len(l.head) || string(escaped[:len(l.head)]) != l.head {
		return 0, 0
	}
	if l.kind != sample {
		return len(l.head), int(l.headSize)
	}

	rest := escaped[len(l.head):]
	tail := int(l.tailSize)
	if tail == 0 || len(rest) < tail || string(rest[:tail]) != string(l.tail[:tail]) {
		value, digits, ok := plainNumber(rest)
		if !ok {
			return 0, 0
		}

		l.take(value)
		tail = digits + len(newline)
		if tail <= len(l.tail) {
			l.tailSize = uint8(copy(l.tail[:], rest[:tail]))
		}
	}
	return len(l.head) + tail, int(l.headSize) + tail - 1
}

// take gives a sample a value, of which the spelling is not known.
func (l *line) take(value float64) {
	l.varies = l.varies || math.Float64bits(value) != math.Float64bits(l.value)
	l.value = value
	l.tailSize = 0
}
