package decide

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// pair is a point of the first configuration and its match in a later one.
type pair struct{ base, other *point }

// matching is how the points of a later configuration stand to those of the first.
type matching struct {
	baseName, otherName string
	base, other         []*point

	// alike has, for each point of either, the points of the other one with its load and labels, whatever their shape.
	alike map[*point][]*point
	// match has, for each point of either that is compared, its counterpart.
	match map[*point]*point
}

// newMatching gives each point the one with its load and labels whose shape is nearest, if that is near enough.
func newMatching(base []*point, baseName string, other *Configuration) *matching {
	m := &matching{
		baseName:  baseName,
		otherName: other.name,
		base:      base,
		other:     other.points(),
		alike:     map[*point][]*point{},
		match:     map[*point]*point{},
	}

	candidates := pairsByLoad(m.base, m.other)
	slices.SortStableFunc(candidates, func(a, b pair) int { return cmp.Compare(a.shapeDistance(), b.shapeDistance()) })
	for _, p := range candidates {
		m.alike[p.base] = append(m.alike[p.base], p.other)
		m.alike[p.other] = append(m.alike[p.other], p.base)

		if p.haveOneShape() && m.match[p.base] == nil && m.match[p.other] == nil {
			m.match[p.base] = p.other
			m.match[p.other] = p.base
		}
	}
	return m
}

// pairsByLoad returns the pairs that have the same load and labels, as far as their tables tell.
func pairsByLoad(base, other []*point) (pairs []pair) {
	byLoad := map[load][]*point{}
	for _, p := range other {
		byLoad[p.load] = append(byLoad[p.load], p)
	}
	for _, p := range base {
		for _, candidate := range byLoad[p.load] {
			pairs = append(pairs, pair{p, candidate})
		}
	}

	// The first release stored no rates, so only the concurrency can match what it processed.
	inBase := byNamedConcurrency(base)
	inOther := byNamedConcurrency(other)
	for _, b := range base {
		concurrency := b.namedConcurrency()
		if len(inBase[concurrency]) != 1 || len(inOther[concurrency]) != 1 {
			continue
		}

		o := inOther[concurrency][0]
		isOld := b.first().IsOfFirstRelease() || o.first().IsOfFirstRelease()
		if isOld && b.load != o.load && b.load.labels == o.load.labels {
			pairs = append(pairs, pair{b, o})
		}
	}
	return pairs
}

// haveOneShape goes by the lengths that both know.
func (p pair) haveOneShape() bool {
	return p.other.shape.Or(p.base.shape).Joins(p.base.shape.Or(p.other.shape))
}

// warnings tell of valid points that are compared although a length is known on one side only, or differs.
func (m *matching) warnings() (warnings []string) {
	for _, p := range m.pairs() {
		switch {
		case !p.isValid():
		case !p.other.shape.Joins(p.base.shape):
			warnings = append(warnings, fmt.Sprintf("%s may have another shape: %s", p.name(), p.shapes()))
		case lengthsDiffer(p.base.shape, p.other.shape):
			warnings = append(warnings, fmt.Sprintf("at %s, other lengths may explain a change: %s", p.name(), p.shapes()))
		}
	}
	return warnings
}

// lengthsDiffer goes by 5%, which can move a figure by as much as a usual gate allows.
func lengthsDiffer(a, b run.Shape) bool {
	const tolerance = 0.05

	differ := func(base, other float64) bool { return math.Abs(other-base) > tolerance*base }
	return differ(a.Input, b.Input) || differ(a.Output, b.Output)
}

func (p pair) isValid() bool { return p.base.isValid() && p.other.isValid() }

func (p pair) shapes() string {
	return fmt.Sprintf("%s in %s, and %s in %s", shapeName(p.base.shape), p.base.config, shapeName(p.other.shape), p.other.config)
}

// shapeDistance is 0 for equal lengths. One that is unknown counts as far off.
func (p pair) shapeDistance() float64 {
	const farOff = 100

	distance := func(a, b float64) float64 { return maybe.Or(math.Abs(math.Log1p(a)-math.Log1p(b)), farOff) }
	return distance(p.base.shape.Input, p.other.shape.Input) + distance(p.base.shape.Output, p.other.shape.Output)
}

// pairs returns those that are compared, in order of load.
func (m *matching) pairs() (pairs []pair) {
	for _, p := range m.base {
		if other := m.match[p]; other != nil {
			pairs = append(pairs, pair{p, other})
		}
	}
	return pairs
}

// fuller returns the point that knows more of their load.
func (p pair) fuller() *point {
	if p.base.first().IsOfFirstRelease() {
		return p.other
	}
	return p.base
}

// describe has the load that both share, and the later configuration's name.
func (p pair) describe() schema.Point {
	described := p.fuller().describe()
	described.Config = p.other.config
	return described
}

func (p pair) name() string { return p.fuller().name() }
