package sidecar

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// How often a shard reads the files of the others. Shard 0 does so only while it waits, and the others throughout the run.
const (
	leaderLooksEvery   = 250 * time.Millisecond
	followerLooksEvery = time.Second
)

// awaitShardsStart waits until every other shard has scraped its targets, so that the first window has a scrape before it.
func (s *supervisor) awaitShardsStart() os.Signal {
	missing := func(shards []sibling) (indexes []int) {
		for index := 1; index < s.opts.Shard.Count; index++ {
			started := func(shard sibling) bool { return shard.index == index && shard.scraped && shard.running() }
			if !slices.ContainsFunc(shards, started) {
				indexes = append(indexes, index)
			}
		}
		return indexes
	}

	late, signal := s.awaitShards(missing, s.opts.ShardsWait, s.opts.Command.Signals)
	if len(late) > 0 && signal == nil {
		s.missingShards = s.nameShards(late)
		s.recording.log.Warnf("%s: %s had not started within --shards-wait %s, and the command runs without their targets: "+
			"start each with --shard, the same job and the same --log-dir", ShardsMissing, s.missingShards, s.opts.ShardsWait)
	}
	return signal
}

// awaitShardsEnd waits until the other shards have made their files final. When a batch script ends, SLURM kills them.
// A signal does not end this wait, since SLURM's may come twice.
func (s *supervisor) awaitShardsEnd() {
	running := func(shards []sibling) (indexes []int) {
		for _, shard := range shards {
			if shard.index > 0 && shard.running() {
				indexes = append(indexes, shard.index)
			}
		}
		slices.Sort(indexes)
		return indexes
	}

	patience := min(s.opts.ShardsWait, shardsEndPatience)
	if late, _ := s.awaitShards(running, patience, nil); len(late) > 0 {
		s.recording.log.Warnf("%s had not finished %s after this one, so their files may not be final", s.nameShards(late), patience)
	}
}

// awaitShards waits until awaited picks no shard, and else returns those that it picked last.
func (s *supervisor) awaitShards(awaited func([]sibling) []int, patience time.Duration, signals <-chan os.Signal) ([]int, os.Signal) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	var late atomic.Pointer[[]int]
	late.Store(new(awaited(nil)))
	done := make(chan struct{})
	go func() { // it is left behind if the disk stalls
		defer close(done)
		siblings := newSiblings(s.opts)
		repeatUntil(ctx, leaderLooksEvery, func() bool {
			indexes := awaited(siblings.look())
			late.Store(&indexes)
			return len(indexes) == 0
		})
	}()

	signal := await(signals, done, time.After(patience))
	return *late.Load(), signal
}

func (s *supervisor) nameShards(indexes []int) string {
	var names []string
	for _, index := range indexes {
		names = append(names, fmt.Sprint("shard ", Shard{index, s.opts.Shard.Count}))
	}
	return strings.Join(names, ", ")
}

// followLeader tells shard 0 that this shard has scraped its targets. The channel is closed once
// a shard 0 that leads this attempt has finished, which never happens if that takes no command.
func (s *supervisor) followLeader(ctx context.Context) <-chan struct{} {
	leaderFinished := make(chan struct{})
	go func() { // it is left behind if the disk stalls
		siblings := newSiblings(s.opts)
		for _, shard := range siblings.look() {
			if !shard.running() { // it is of an earlier sweep in the same job
				siblings.forget(shard)
			}
		}

		await(nil, s.recording.scraper.FirstRound(), time.After(firstRoundPatience))
		s.recording.state.refresh()

		finished := repeatUntil(ctx, followerLooksEvery, func() bool {
			for _, shard := range siblings.look() {
				if !shard.leads {
					siblings.forget(shard)
				} else if shard.finished {
					return true
				}
			}
			return false
		})
		if finished {
			close(leaderFinished)
		}
	}()
	return leaderFinished
}
