package exposition

// This file is the fast path of Cache. Most bodies are the one before with other numbers in the same few places.
// All the text between two such places, comments and unchanged samples alike, is then one comparison.

// layout is a body with a gap for each value that has been seen to change.
type layout struct {
	stretches []stretch
	end       string // follows the last gap

	// body is what the text parses to. Its Bytes leave out the gaps.
	body Body
}

// stretch is the text up to a gap.
type stretch struct {
	text   string
	sample int // the place in Body.Values of the number in the gap
}

// gap is where the value of a sample that varies begins, in the escaped text.
type gap struct{ offset, sample int }

// newLayout takes a text, and what it was parsed to line by line.
func newLayout(escaped []byte, parsed *Body, shared *Shared) *layout {
	l := &layout{stretches: make([]stretch, 0, len(parsed.gaps))}
	parsed.copyTo(&l.body)

	from := 0
	for _, g := range parsed.gaps {
		_, length, plain := plainNumber(escaped[g.offset:])
		if !plain {
			continue
		}
		l.stretches = append(l.stretches, stretch{text: shared.text(escaped[from:g.offset]), sample: g.sample})
		l.body.Bytes -= length
		from = g.offset + length
	}
	l.end = shared.text(escaped[from:])
	return l
}

// parse reports whether escaped fits the layout. If not, out holds nothing of use.
func (l *layout) parse(escaped []byte, out *Body) bool {
	l.body.copyTo(out)

	for _, s := range l.stretches {
		if len(escaped) < len(s.text) || string(escaped[:len(s.text)]) != s.text {
			return false
		}
		escaped = escaped[len(s.text):]

		value, length, plain := plainNumber(escaped)
		if !plain {
			return false
		}
		out.Values[s.sample] = value
		out.Bytes += length
		escaped = escaped[length:]
	}
	return string(escaped) == l.end
}

// maxLayoutPause is the most bodies that go by between two tries at a layout.
const maxLayoutPause = 64

// layoutPacer spares the making of layouts for an endpoint whose bodies never fit one.
type layoutPacer struct {
	pause  int // in bodies; it doubles with each try, until a layout fits
	waited int
}

// isDue is asked for each body that did not fit.
func (p *layoutPacer) isDue() bool {
	if p.waited < p.pause {
		p.waited++
		return false
	}
	p.waited = 0
	p.pause = min(2*p.pause+1, maxLayoutPause)
	return true
}
