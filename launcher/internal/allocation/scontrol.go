package allocation

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/nodelist"
)

// maxNodes is far more than a job has.
const maxNodes = 1 << 17

// details is what `scontrol show job --details` says of a job's GPUs.
type details struct {
	nodes   nodeTable // without those whose GPUs it gives no indexes for
	hasGPUs bool      // on any node
}

var (
	// A job's record starts at the margin. The parts of a heterogeneous job have one each.
	recordStart = regexp.MustCompile(`^JobId=(\d+) (?:ArrayJobId=\S+ ArrayTaskId=\S+ )?(?:HetJobId=(\d+) )?`)
	// Nodes with the same resources share a line. Older versions call the key GRES_IDX.
	nodesLine = regexp.MustCompile(`^\s+Nodes=(\S+) CPU_IDs=.* GRES(?:_IDX)?=(\S*)`)
	// A resource is such as gpu:h100:2(IDX:0,3), and commas lie both between resources and within them.
	resource = regexp.MustCompile(`([^,(]+)(?:\(([^)]*)\))?`)
	// A MIG slice has a type such as 1g.10gb. Its index counts slices, and not boards.
	migSlice = regexp.MustCompile(`\dg\.\d+gb`)
)

// parseDetails passes over the records of other jobs: the id of an array's last task is also that of the whole array.
func parseDetails(output, id string) (details, error) {
	byNode := map[string][]int{}
	mentions := map[string]int{} // by node
	hasGPUs := false
	isOurs := false
	listed := 0
	for line := range strings.Lines(output) {
		if match := recordStart.FindStringSubmatch(line); match != nil {
			isOurs = match[1] == id || match[2] == id
		}
		match := nodesLine.FindStringSubmatch(line)
		if !isOurs || match == nil {
			continue
		}

		nodes, err := nodelist.Expand(match[1], maxNodes-listed)
		if err != nil {
			return details{}, fmt.Errorf("scontrol lists nodes that cannot be read: %w", err)
		}
		listed += len(nodes)

		indexes, known := parseResources(match[2])
		hasGPUs = hasGPUs || len(indexes) > 0 || !known
		for _, node := range nodes {
			node = strings.ToLower(node)
			mentions[node]++
			if known {
				byNode[node] = indexes
			}
		}
	}

	if listed == 0 {
		return details{}, errors.New("scontrol lists no nodes of job " + id)
	}

	// Parts of a heterogeneous job that share a node each count their own GPUs there from 0.
	maps.DeleteFunc(byNode, func(node string, _ []int) bool { return mentions[node] > 1 })
	return details{newNodeTable(byNode), hasGPUs}, nil
}

// parseResources returns the indexes of the GPUs among a node's resources. They are not known for a part of a GPU.
func parseResources(text string) (indexes []int, known bool) {
	indexes = []int{}
	for _, match := range resource.FindAllStringSubmatch(text, -1) {
		name, _, _ := strings.Cut(match[1], ":")
		if name == "shard" || name == "mps" {
			return nil, false
		}
		if name != "gpu" || strings.HasSuffix(match[1], ":0") {
			continue
		}

		list, hasIndexes := strings.CutPrefix(match[2], "IDX:")
		more, err := deploy.ParseGPUs(list)
		if !hasIndexes || err != nil || migSlice.MatchString(match[1]) {
			return nil, false
		}
		indexes = append(indexes, more...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), true
}
