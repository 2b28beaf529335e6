package run

import "slices"

// ShapeGroup is windows, or points, that count as having one shape.
type ShapeGroup[T any] struct {
	Shape   Shape // that of the first member which has one
	Members []T
}

// GroupByShape puts each item into the first group whose shape it joins. Those without a shape go into the first group.
// The members keep their order.
func GroupByShape[T any](items []T, shapeOf func(T) Shape) (groups []ShapeGroup[T]) {
	for _, item := range items {
		shape := shapeOf(item)
		place := slices.IndexFunc(groups, func(g ShapeGroup[T]) bool {
			return !shape.Known() || !g.Shape.Known() || shape.Joins(g.Shape)
		})
		if place < 0 {
			place = len(groups)
			groups = append(groups, ShapeGroup[T]{Shape: shape})
		}

		group := &groups[place]
		group.Members = append(group.Members, item)
		if !group.Shape.Known() {
			group.Shape = shape
		}
	}
	return groups
}
