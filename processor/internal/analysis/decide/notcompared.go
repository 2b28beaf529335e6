package decide

import (
	"fmt"

	"srtscope/schema"
)

// notCompared returns the points that have no match, and the pairs of which a side has no valid repeat.
func (m *matching) notCompared() (list []schema.UncomparedPoint) {
	for _, p := range m.base {
		switch other := m.match[p]; {
		case other == nil:
			list = append(list, schema.UncomparedPoint{Point: p.describe(), Message: m.whyUnmatched(p, m.otherName)})
		case !p.isValid() || !other.isValid():
			both := pair{p, other}
			list = append(list, schema.UncomparedPoint{Point: both.describe(), Message: both.whyInvalid()})
		}
	}

	for _, p := range m.other {
		if m.match[p] == nil {
			list = append(list, schema.UncomparedPoint{Point: p.describe(), Message: m.whyUnmatched(p, m.baseName)})
		}
	}
	return list
}

func (m *matching) whyUnmatched(p *point, lackedBy string) string {
	for _, stranger := range m.alike[p] {
		if m.match[stranger] != nil {
			continue
		}

		both := pair{p, stranger}
		if lackedBy == m.baseName {
			both = pair{stranger, p}
		}
		return fmt.Sprintf("%s has another shape: %s", both.base.loadName(), both.shapes())
	}
	return fmt.Sprintf("%s of %s is missing in %s", p.name(), p.config, lackedBy)
}

func (p pair) whyInvalid() string {
	if !p.base.isValid() {
		return fmt.Sprintf("%s of %s is %s", p.name(), p.base.config, invalidBy(p.base.whyNotValid()))
	}
	return fmt.Sprintf("%s is valid in %s, and in %s %s", p.name(), p.base.config, p.other.config, invalidBy(p.other.whyNotValid()))
}
