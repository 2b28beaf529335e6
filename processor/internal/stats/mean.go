package stats

// Mean is a weighted mean: of a level over time, or of readings.
type Mean struct {
	sum    float64
	weight float64
}

// Add takes a value.
func (m *Mean) Add(value, weight float64) {
	m.sum += value * weight
	m.weight += weight
}

// AddLevel takes a level that moved from before to after over an interval.
func (m *Mean) AddLevel(before, after float64, over Interval) {
	m.Add(before+(after-before)*over.middle(), over.insideS())
}

// Merge takes all the values of another mean.
func (m *Mean) Merge(other Mean) {
	m.sum += other.sum
	m.weight += other.weight
}

// Value returns the mean.
func (m Mean) Value() float64 { return m.sum / m.weight }
