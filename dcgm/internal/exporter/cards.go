package exporter

import (
	"maps"
	"slices"

	"srtscope/internal/engine"
)

// measuredWith returns, for each GPU that has no power of its own, the GPU of the same card that reports it.
// Those are the partitions of an AMD card after the first, and the second die of an MI250.
func (n *Node) measuredWith() map[int]int {
	indexes := slices.Sorted(maps.Keys(n.gpus))
	firstOfCard := map[string]int{}
	for _, index := range slices.Backward(indexes) {
		if gpu := n.gpus[index][0]; gpu.Card != "" && gpu.Partition == 0 {
			firstOfCard[gpu.Card] = index
		}
	}

	owners := map[int]int{}
	for _, index := range indexes {
		gpu := n.gpus[index][0]
		first, found := firstOfCard[gpu.Card]
		switch {
		case gpu.Partition > 0 && found:
			owners[index] = first
		case gpu.Partition > 0 && gpu.Card == "" && n.isFirstPartition(index-gpu.Partition):
			owners[index] = index - gpu.Partition
		case n.isSecondDie(index):
			owners[index] = index - 1
		}
	}
	return owners
}

func (n *Node) isFirstPartition(index int) bool {
	lines := n.gpus[index]
	return lines != nil && lines[0].Partition == 0
}

// isSecondDie wants evidence of one card, since a GPU of its own may lack its power too.
func (n *Node) isSecondDie(index int) bool {
	lines := n.gpus[index]
	before := n.gpus[index-1]
	if index%2 == 0 || before == nil || lines.readings(engine.PowerW) != nil {
		return false
	}
	return lines[0].TwoDies || (!lines[0].OneDie && lines[0].Card != "" && lines[0].Card == before[0].Card)
}
