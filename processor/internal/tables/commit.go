package tables

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"srtscope/schema"
)

// move is one step of a commit.
type move struct{ from, to string }

// Commit replaces the earlier files by the staged ones. summary.json vouches for
// the files beside it, so it is the first to go and the last to come. Wherever a
// kill falls, the directory holds files of one run only, and has a summary only
// if it has them all. After an error, the earlier files are back.
func (o *Output) Commit() error {
	var syncing errgroup.Group // each waits for the disk
	for _, f := range o.files {
		syncing.Go(f.sync)
	}
	if err := syncing.Wait(); err != nil {
		return err
	}

	// A user may have saved a file under one of the names while the run was read.
	for _, f := range o.files {
		if err := o.check(filepath.Join(o.dir, f.name)); err != nil {
			return err
		}
	}

	if err := o.staging.checkHeld(); err != nil {
		return err
	}

	moves := o.moves()
	for done, m := range moves {
		if err := o.rename(m.from, m.to); err != nil {
			return errors.Join(err, o.undo(moves[:done]))
		}
	}
	return nil
}

func (f *stagedFile) sync() error {
	if err := f.Flush(); err != nil {
		return err
	}
	return f.file.Sync()
}

func (o *Output) moves() (moves []move) {
	var names []string // with the summary first
	for _, f := range o.files {
		if f.name == schema.SummaryFile {
			names = slices.Insert(names, 0, f.name)
		} else {
			names = append(names, f.name)
		}
	}

	for _, name := range names {
		earlier := filepath.Join(o.dir, name)
		if _, err := os.Lstat(earlier); err == nil {
			moves = append(moves, move{earlier, o.stagedPath(earlierPrefix + name)})
		}
	}
	for _, name := range slices.Backward(names) {
		moves = append(moves, move{o.stagedPath(name), filepath.Join(o.dir, name)})
	}
	return moves
}

// undo stops at its first error, so that the earlier summary never returns without its tables.
func (o *Output) undo(done []move) error {
	for _, m := range slices.Backward(done) {
		if err := o.rename(m.to, m.from); err != nil {
			return fmt.Errorf("the earlier output could not be put back, so process the run again: %w", err)
		}
	}
	return nil
}
