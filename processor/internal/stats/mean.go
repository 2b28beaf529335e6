package stats

// Mean is a weighted mean: of a level over time, or of readings. The zero value has seen nothing.
type Mean struct {
	Sum    float64
	Weight float64
}

// Add takes a value.
func (m *Mean) Add(value, weight float64) {
	m.Sum += value * weight
	m.Weight += weight
}

// AddLevel takes a level that moved from before to after over an interval.
func (m *Mean) AddLevel(before, after float64, over *Interval) {
	m.Add(before+(after-before)*over.middle(), over.insideS)
}

// Merge takes all the values of another mean.
func (m *Mean) Merge(other Mean) {
	m.Sum += other.Sum
	m.Weight += other.Weight
}

// Value returns the mean.
func (m Mean) Value() float64 { return m.Sum / m.Weight }
