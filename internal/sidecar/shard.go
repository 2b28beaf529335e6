package sidecar

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"srtscope/schema"
)

// Shard is one share of the targets, and a flag. The zero value is all of them.
type Shard struct{ Index, Count int }

// Set implements pflag.Value.
func (s *Shard) Set(text string) error {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return errors.New("expected I/N with 0 <= I < N, such as 0/3")
	}
	*s = Shard{index, count}
	return nil
}

// Type implements pflag.Value.
func (*Shard) Type() string { return "I/N" }

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// of deals the targets out in turn. Every shard makes the same plan, so each target is dealt once.
func (s Shard) of(targets []schema.Target) (share []schema.Target) {
	for i := s.Index; i < len(targets); i += max(s.Count, 1) {
		share = append(share, targets[i])
	}
	return share
}
