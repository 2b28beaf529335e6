package deploy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Numbering says how the indexes of a process's GPUs count.
type Numbering int

// The numberings.
const (
	JobsIndexes  Numbering = iota // among the job's GPUs on the node, as in a recipe and in Tachometer's list
	NodesIndexes                  // as the node's exporter counts
	CUDAsIndexes                  // as in CUDA_VISIBLE_DEVICES, which has either of those
	AllOfTheJob                   // there are no indexes: the process has every GPU that the job holds on the node
)

// uuid matches NVIDIA's, which may be cut short, and AMD's.
var uuid = regexp.MustCompile(`(?i)^(GPU-[\w.-]{1,80}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})$`)

// SetGPUs parses a list that a user wrote: the node's indexes and UUIDs, "job", or a list after "job:" or "cuda:".
func (p *Process) SetGPUs(text string) (err error) {
	prefix, list, hasPrefix := strings.Cut(text, ":")
	switch {
	case text == "job":
		p.Numbering = AllOfTheJob
		return nil
	case !hasPrefix:
		p.Numbering = NodesIndexes
		list = text
	case prefix == "job":
		p.Numbering = JobsIndexes
	case prefix == "cuda":
		p.Numbering = CUDAsIndexes
	default:
		return fmt.Errorf("expected job: or cuda: before a list of GPUs, not %.40q", prefix+":")
	}

	p.GPUs, p.UUIDs, err = ParseGPUsAndUUIDs(list)
	if err == nil && hasPrefix && len(p.GPUs)+len(p.UUIDs) == 0 {
		return fmt.Errorf("expected GPUs after %s: is the variable that holds them set?", text)
	}
	return err
}

// ParseGPUsAndUUIDs parses a list in which each GPU is an index or a UUID.
func ParseGPUsAndUUIDs(text string) (indexes []int, uuids []string, err error) {
	var others []string
	for _, field := range fields(text, "") {
		switch {
		case strings.HasPrefix(field, "MIG-"):
			return nil, nil, fmt.Errorf("%.50q is a MIG slice, which has no power of its own: expected a whole GPU", field)
		case !uuid.MatchString(field):
			others = append(others, field)
		case slices.ContainsFunc(uuids, func(earlier string) bool { return strings.EqualFold(earlier, field) }):
			return nil, nil, fmt.Errorf("expected each GPU once, not %s twice", field)
		case len(uuids) == MaxGPUsPerNode:
			return nil, nil, fmt.Errorf("expected at most %d GPUs", MaxGPUsPerNode)
		default:
			uuids = append(uuids, field)
		}
	}

	indexes, err = ParseGPUs(strings.Join(others, ","))
	if errors.Is(err, errNoIndex) {
		err = fmt.Errorf("%w; a GPU may also be a UUID such as GPU-8f6e5a1c, and the job's own are job or job:0,1", err)
	}
	return indexes, uuids, err
}
