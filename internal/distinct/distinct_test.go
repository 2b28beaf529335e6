package distinct

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheFirstOfEachItemKeepsItsPlace(t *testing.T) {
	items := []int{3, 1, 3, 2, 1}

	assert.Equal(t, []int{3, 1, 2}, Of(items))
	assert.Equal(t, []int{3, 1, 3, 2, 1}, items, "the list itself is left alone")
	assert.Equal(t, []int{2, 3, 1}, Append([]int{2}, items...))
}
