package exposition

import (
	"bytes"
	"strings"
)

// Cache parses the successive bodies of one endpoint. They hold the same lines
// in the same order, so it parses a line once and from then on recognises its
// bytes, still JSON-escaped as the capture has them. Only a changed value is
// parsed again.
type Cache struct {
	series   seriesSet
	families families

	start  line             // start.next is the first line of the last body
	heads  map[string]*line // sample lines, by their bytes up to the value
	wholes map[string]*line // other lines, by all their bytes

	mostLines int // in any one body
	bodies    int64
	seenIn    []int64 // by series: the last body that had it
}

// Body is the outcome of parsing one body.
type Body struct {
	Series     []int32 // numbered from 0 within the Cache
	Values     []float64
	Bytes      int // unescaped
	Bad        int // lines
	Duplicates int // lines; a series keeps its first value
}

type lineKind uint8

const (
	ignored lineKind = iota
	sample
	bad
)

// line is a line as it was last seen. If head is 0, it only ever matches whole.
type line struct {
	text     []byte
	head     int // the length of text up to the value
	next     *line
	value    float64
	size     int32 // of text, unescaped
	headSize int32
	series   int32
	kind     lineKind
	open     bool // it has no line end, so it matches only at the end of a body
}

// NewCache returns an empty Cache.
func NewCache() *Cache {
	return &Cache{
		series:   seriesSet{numbers: map[string]int32{}},
		families: families{},
		heads:    map[string]*line{},
		wholes:   map[string]*line{},
	}
}

// Parse reads a body given as the inside of a JSON string, and reuses the
// slices of out. If escaped is not that, or spells a line end other than as \n,
// it reports false and has learned nothing.
func (c *Cache) Parse(escaped []byte, out *Body) bool {
	*out = Body{Series: out.Series[:0], Values: out.Values[:0]}
	c.bodies++
	previous, lines, checked := &c.start, 0, false
	for ; len(escaped) > 0; lines++ {
		l := previous.next
		if l == nil || !l.match(escaped) {
			// Matched lines are sound JSON already. Check the rest before learning from it.
			if !checked && !splittable(escaped) {
				return false
			}
			checked = true
			l = c.lookup(escaped[:lineLength(escaped)])
			previous.next = l
		}
		previous, escaped = l, escaped[len(l.text):]
		c.count(l, out)
	}
	c.forgetStale(lines)
	return true
}

func (c *Cache) count(l *line, out *Body) {
	out.Bytes += int(l.size)
	switch {
	case l.kind == ignored:
	case l.kind == bad:
		out.Bad++
	case c.seenIn[l.series] == c.bodies:
		out.Duplicates++
	default:
		c.seenIn[l.series] = c.bodies
		out.Series = append(out.Series, l.series)
		out.Values = append(out.Values, l.value)
	}
}

// match reports whether escaped starts with l, as it was or with a new plain
// number, which it then takes on.
func (l *line) match(escaped []byte) bool {
	if bytes.HasPrefix(escaped, l.text) {
		return !l.open || len(escaped) == len(l.text)
	}
	if l.head == 0 || !bytes.HasPrefix(escaped, l.text[:l.head]) {
		return false
	}
	rest := escaped[l.head:]
	end := bytes.IndexByte(rest, '\\')
	if end < 0 || end > 32 || end+1 == len(rest) || rest[end+1] != 'n' {
		return false
	}
	value, ok := parseFloat(string(rest[:end]))
	if !ok {
		return false
	}
	l.text = append(l.text[:l.head], rest[:end+len(newline)]...)
	l.value, l.kind, l.size, l.open = value, sample, l.headSize+int32(end)+1, false
	return true
}

// lookup returns the line for text, which is one whole line.
func (c *Cache) lookup(text []byte) *line {
	head := guessHead(text)
	if l := c.heads[string(text[:head])]; l != nil {
		if !l.match(text) && !l.setValue(text) {
			return c.learn(text, 0)
		}
		return l
	}
	if l := c.wholes[string(text)]; l != nil {
		return l
	}
	return c.learn(text, head)
}

// setValue takes on text, which has l's head and then more than a plain number.
// It reports false if what follows the head is the labels after all.
func (l *line) setValue(text []byte) bool {
	rest := unescape(text[l.head:])
	if strings.HasPrefix(strings.TrimLeft(rest, " \t"), "{") {
		return false
	}
	l.text = append(l.text[:l.head], text[l.head:]...)
	l.size, l.open = l.headSize+int32(len(rest)), !strings.HasSuffix(rest, "\n")
	l.kind = bad
	if value, ok := parseValue(" " + rest); ok {
		l.kind, l.value = sample, value
	}
	return true
}

// learn parses text the plain way. It keeps the guessed head only if that agrees.
func (c *Cache) learn(text []byte, head int) *line {
	decoded := unescape(text)
	l := &line{text: bytes.Clone(text), size: int32(len(decoded)), open: !strings.HasSuffix(decoded, "\n")}
	switch trimmed := strings.Trim(decoded, blanks); {
	case trimmed == "":
	case trimmed[0] == '#':
		c.families.declare(trimmed)
	default:
		s, ok := ParseSample(trimmed)
		if !ok {
			l.kind = bad
			break
		}
		l.kind, l.value, l.series = sample, s.Value, c.series.number(s.Name, s.Labels)
		if int(l.series) == len(c.seenIn) {
			c.seenIn = append(c.seenIn, 0)
		}
		if series, _ := splitSample(trimmed); unescape(text[:head]) == series+" " {
			l.head, l.headSize = head, int32(len(series)+1)
			c.heads[string(text[:head])] = l
			return l
		}
	}
	c.wholes[string(text)] = l
	return l
}

// forgetStale empties the cache of lines once most of them are no longer sent,
// so that series that churn do not pile up in it. Relearning the current lines
// costs less than learning the stale ones did.
func (c *Cache) forgetStale(currentLines int) {
	c.mostLines = max(c.mostLines, currentLines)
	if len(c.heads)+len(c.wholes) > 4*c.mostLines+1024 {
		clear(c.heads)
		clear(c.wholes)
		c.start.next = nil
	}
}
