// Package powerlog reads the CSV logs of nvidia-smi and amd-smi, and says of each window whether their readings can be used.
//
// A log is taken as people really keep it: appended to, cut short, saved from a spreadsheet. What is wrong with
// it is dated, and counts only against the windows that it is near.
package powerlog

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// maxNames is far above the GPUs of any job. It bounds the memory if a column is wrongly taken for their names.
const maxNames = 16_384

// File is one log. Files of the same Node are parts of one log.
type File struct {
	Path string
	Node string // a column of host names takes its place
	// NodeIsMadeUp means that Node only tells the file from the others.
	NodeIsMadeUp bool
}

// Options says how logs are read.
type Options struct {
	// Columns are those of a log without a header. It may be nil.
	Columns *Columns
	// Named are the GPUs that the user has named, if any.
	Named Names

	// Zone is that of times without one. If it is only an offset, that is known to hold at ZoneHoldsAt.
	Zone        *time.Location
	ZoneHoldsAt float64 // Unix seconds, or 0
	// Windows tell which is meant, where local times have two meanings.
	Windows []window.Span
}

// Log is the readings of some files.
type Log struct {
	Nodes []*Node
	// TornRows counts the last rows that have no line end, and may lack digits.
	TornRows int
	// Guesses says how each log without a header, or without names of GPUs, was read.
	Guesses []string

	opts    Options
	sources []*source
	byName  map[string]*Node
	names   int // the identities of all cards
}

// Node is the GPUs of one host.
type Node struct {
	Name         string
	NameIsMadeUp bool
	Cards        []*Card // by index

	byKey map[cardKey]*Card
}

// source is what is known of one file, beside its readings.
type source struct {
	path string
	// damage is that which cannot be put down to one GPU.
	damage      []damage
	hasReadings bool
	localTimes  bool
	// firstFault is that of its first row, if that was no reading.
	firstFault string
}

// Read reads the files, each once and from start to end, so that one may be a pipe.
func Read(ctx context.Context, files []File, opts Options) (*Log, error) {
	log := &Log{opts: opts, byName: map[string]*Node{}}
	for _, file := range files {
		if err := log.readFile(ctx, file); err != nil {
			return nil, err
		}
	}

	for _, node := range log.Nodes {
		for _, card := range node.Cards {
			card.putInOrder()
		}
	}
	log.dropStrays()
	for _, node := range log.Nodes {
		node.numberCards()
	}
	return log, nil
}

func (l *Log) readFile(ctx context.Context, file File) error {
	text, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer text.Close()

	p := newParser(l, file)
	if info, err := text.Stat(); err == nil {
		p.fileBytes = info.Size()
	}
	l.sources = append(l.sources, p.source)
	return p.parse(ctx, text)
}

// WhyEmpty returns an error about the first file that has no reading at all, or nil.
func (l *Log) WhyEmpty() error {
	for _, s := range l.sources {
		switch {
		case s.hasReadings:
		case s.firstFault != "":
			return fmt.Errorf("%s; no other row is a reading either: %s", s.firstFault, reason.LogRowMalformed.Remedy)
		default:
			return fmt.Errorf("%s has no reading of power: check that its GPUs report power.draw, "+
				"and that its logger was not killed before it wrote", s.path)
		}
	}
	return nil
}

// FaultsOfEmptyLog says why a log has no card.
func (l *Log) FaultsOfEmptyLog() []schema.Detail {
	everywhen := window.Span{From: math.Inf(-1), To: math.Inf(1)}
	return append(l.damageIn(nil, everywhen), reason.LogIsEmpty.Detailf("%s has no rows below its header", l.sources[0].path))
}

// HasLocalTimes reports whether the zone was needed.
func (l *Log) HasLocalTimes() bool {
	return slices.ContainsFunc(l.sources, func(s *source) bool { return s.localTimes })
}

// Cards returns those of every node.
func (l *Log) Cards() (cards []*Card) {
	for _, node := range l.Nodes {
		cards = append(cards, node.Cards...)
	}
	return cards
}

func (l *Log) node(name string) *Node {
	if l.byName[name] == nil {
		l.byName[name] = &Node{Name: name, byKey: map[cardKey]*Card{}}
		l.Nodes = append(l.Nodes, l.byName[name])
	}
	return l.byName[name]
}

// numberCards gives each its index in the log. Where that has none, or one twice, they are numbered as they first appear.
func (n *Node) numberCards() {
	taken := map[int]bool{noIndex: true}
	distinct := true
	for _, card := range n.Cards {
		distinct = distinct && !taken[card.loggedIndex]
		taken[card.loggedIndex] = true
	}

	for place, card := range n.Cards {
		card.Index = place
		if distinct {
			card.Index = card.loggedIndex
		}
		card.Indexed = distinct
	}
	slices.SortFunc(n.Cards, func(a, b *Card) int { return cmp.Compare(a.Index, b.Index) })
}
