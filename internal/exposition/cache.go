package exposition

import "strings"

const (
	// maxWholeLineBytes bounds the comments and bad lines that a Cache remembers, since no limit on series counts them.
	// It is many times the comments of the largest real body.
	maxWholeLineBytes = 8 << 20
	// lineOverheadBytes is about what a remembered line takes beside its text.
	lineOverheadBytes = 128
	// spareFamilies is how many more families than series an endpoint may declare.
	spareFamilies = 20_000
)

// Cache parses the successive bodies of one endpoint. They hold the same lines
// in the same order, so it parses a line once and from then on recognises its
// bytes, still JSON-escaped as the capture has them. Only a changed value is
// parsed again. It forgets the lines and series that are no longer sent.
type Cache struct {
	// Admit, if set, is told of each new series. If it reports false, that series is the last of the body to be parsed.
	Admit func() bool

	shared   *Shared
	series   seriesSet
	families families
	// forgottenSeries counts the series that it has dropped. Their families are still known.
	forgottenSeries int

	layout *layout // of a recent body; may be nil
	pacer  layoutPacer

	start          line             // start.next is the first line of the last body
	lines          map[string]*line // by head
	mostLines      int              // in any one body
	wholeLineBytes int              // of those in lines whose head is the whole line

	bodies  int64
	refused bool    // Admit has ended this body
	seenIn  []int64 // by series: the last body that had it
}

// NewCache returns an empty Cache.
func NewCache(shared *Shared) *Cache {
	return &Cache{shared: shared, series: seriesSet{numbers: map[Key]int32{}}, families: families{}, lines: map[string]*line{}}
}

// Family returns the family of a metric name, by the bodies parsed so far.
func (c *Cache) Family(metric string) Family { return c.families.of(metric) }

// Parse reads a body given as the inside of a JSON string, and reuses the
// slices of out. If escaped is not that, or spells a line end other than as \n,
// it reports false and has learned nothing.
func (c *Cache) Parse(escaped []byte, out *Body) bool {
	if c.layout != nil && c.layout.parse(escaped, out) {
		c.pacer = layoutPacer{}
		return true
	}

	if !c.parseLines(escaped, out) {
		return false
	}

	switch {
	case c.isMostlyStale():
		out.Forgotten = c.forget()
	case len(out.Values) > 0 && !c.refused && c.pacer.isDue():
		c.layout = newLayout(escaped, out, c.shared)
	}
	return true
}

// parseLines is Parse for a body that does not fit the layout.
func (c *Cache) parseLines(escaped []byte, out *Body) bool {
	out.reset()
	c.bodies++
	c.refused = false

	previous := &c.start
	checked := false
	lines := 0
	for offset := 0; offset < len(escaped) && !c.refused; lines++ {
		rest := escaped[offset:]
		place := len(out.Values)

		l := previous.next
		length, size := l.match(rest)
		if length > 0 {
			c.count(l, out)
		} else {
			// Matched lines are sound JSON already. Check the rest before learning from it.
			if !checked && !Splittable(rest) {
				return false
			}
			checked = true

			length = lineLength(rest)
			l, size = c.parseLine(rest[:length], out)
			previous.next = l
		}

		if l != nil {
			if l.varies && len(out.Values) > place {
				out.gaps = append(out.gaps, gap{offset: offset + len(l.head), sample: place})
			}
			previous = l
		}
		offset += length
		out.Bytes += size
	}

	c.mostLines = max(c.mostLines, lines)
	out.Keys = c.series.keys
	return true
}

func (c *Cache) count(l *line, out *Body) {
	switch {
	case l.kind == ignored:
	case l.kind == bad:
		out.Bad++
	case c.seenIn[l.series] == c.bodies:
		out.Duplicates++
	default:
		c.seenIn[l.series] = c.bodies
		out.Numbers = append(out.Numbers, l.series)
		out.Values = append(out.Values, l.value)
	}
}

// parseLine counts a line that was not the expected one. It returns what to
// expect in its place next time, which may be nil, and its unescaped size.
func (c *Cache) parseLine(text []byte, out *Body) (*line, int) {
	if l := c.sampleLine(text); l != nil {
		if length, size := l.match(text); length > 0 {
			c.count(l, out)
			return l, size
		}

		// More than a plain number follows: a timestamp, an exemplar, a CR.
		rest := unescape(text[len(l.head):])
		if value, ok := parseValue(" " + rest); ok {
			l.take(value)
			c.count(l, out)
			return l, int(l.headSize) + len(rest)
		}
	}
	return c.parseWholeLine(text, out)
}

// parseWholeLine is parseLine for one that cannot be cut into a series and a value.
func (c *Cache) parseWholeLine(text []byte, out *Body) (*line, int) {
	if l := c.lines[string(text)]; l != nil && l.kind != sample { // a head alone is another line
		c.count(l, out)
		return l, int(l.headSize)
	}

	decoded := unescape(text)
	l := c.wholeLine(text, decoded)
	c.count(l, out)

	unended := !strings.HasSuffix(decoded, "\n") // it would match the start of a longer line
	if unended || c.wholeLineBytes+len(text) > maxWholeLineBytes {
		return nil, len(decoded)
	}

	c.lines[l.head] = l
	c.wholeLineBytes += len(text) + lineOverheadBytes
	return l, len(decoded)
}

// sampleLine returns nil unless text starts with a series and a space.
func (c *Cache) sampleLine(text []byte) *line {
	head := text[:guessHead(text)]
	if l := c.lines[string(head)]; l != nil || len(head) == 0 {
		return l
	}

	// A line without a value makes no series.
	value, _, ok := plainNumber(text[len(head):])
	if !ok {
		value, ok = parseValue(" " + unescape(text[len(head):]))
	}
	if !ok {
		return nil
	}

	h := c.shared.head(head)
	if h.key == "" {
		return nil
	}
	l := &line{head: h.text, headSize: h.size, kind: sample, value: value, series: c.number(h.key)}
	c.lines[l.head] = l
	return l
}

func (c *Cache) wholeLine(text []byte, decoded string) *line {
	l := &line{head: string(text), headSize: int32(len(decoded))}
	switch trimmed := strings.Trim(decoded, blanks); {
	case trimmed == "":
	case trimmed[0] == '#':
		if len(c.families) < c.forgottenSeries+len(c.series.keys)+spareFamilies {
			c.families.declare(trimmed)
		}
	default:
		l.kind = bad
		if s, ok := ParseSample(trimmed); ok {
			l.kind = wholeSample
			l.value = s.Value
			l.series = c.number(newKey(s.Name, s.Labels))
		}
	}
	return l
}

func (c *Cache) number(key Key) int32 {
	number := c.series.number(key)
	if int(number) == len(c.seenIn) {
		c.seenIn = append(c.seenIn, 0)
		c.refused = c.Admit != nil && !c.Admit()
	}
	return number
}

// isMostlyStale reports whether most of what it knows is no longer sent, as when series churn.
// Relearning the current lines then costs less than learning the stale ones did.
func (c *Cache) isMostlyStale() bool {
	return max(len(c.lines), len(c.series.keys)) > 2*c.mostLines+1024
}

// forget empties the cache of all but the families, and returns how many series it knew.
func (c *Cache) forget() int {
	clear(c.lines)
	c.start.next = nil
	c.wholeLineBytes = 0
	c.layout = nil

	known := len(c.series.keys)
	c.forgottenSeries += known
	c.series.forget()
	c.seenIn = c.seenIn[:0]
	return known
}
