package exposition

// Body is the outcome of parsing one body.
type Body struct {
	// Numbers has the series of each sample. The Cache numbers them from 0.
	Numbers []int32
	Values  []float64
	Keys    []Key // by number; later bodies do not change it

	Bytes      int // unescaped
	Bad        int // lines
	Duplicates int // lines; a series keeps its first value

	// Forgotten is how many series the Cache forgot after this body. If any, it numbers those of later bodies anew.
	Forgotten int

	gaps []gap
}

// reset empties b, and keeps the memory of its lists.
func (b *Body) reset() {
	*b = Body{Numbers: b.Numbers[:0], Values: b.Values[:0], gaps: b.gaps[:0]}
}

func (b *Body) copyTo(out *Body) {
	out.reset()
	out.Numbers = append(out.Numbers, b.Numbers...)
	out.Values = append(out.Values, b.Values...)
	out.Keys = b.Keys
	out.Bytes = b.Bytes
	out.Bad = b.Bad
	out.Duplicates = b.Duplicates
}
