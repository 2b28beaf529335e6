package tables

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/tables/chunks"
	"srtscope/schema"
)

const (
	// batchRows is how many samples are sorted together, at 24 bytes of memory
	// each. More give longer runs of a series, which compress better.
	batchRows = 3 << 20
	// batchScrapes bounds a batch of tiny bodies.
	batchScrapes = 64 << 10
	// groupRows cuts a sorted batch into row groups. Each spans few metrics, so
	// that readers skip most of them when they filter on one.
	groupRows   = 256 << 10
	maxEncoders = 8
)

// Samples writes samples.parquet. While one batch fills, the one before is
// encoded in the background. Batches end by their contents alone, so the file
// does not depend on the number of cores.
type Samples struct {
	runID  string
	reader *capture.Reader
	file   *chunks.File

	filling  batch
	sorted   sortedBatch
	encoders chan *groupEncoder
	encoding errgroup.Group
}

// NewSamples stages the table of the scrapes that reader gives. Close must follow.
func NewSamples(out *Output, reader *capture.Reader) (*Samples, error) {
	w, err := out.Create(schema.SamplesTable)
	if err != nil {
		return nil, err
	}
	file, err := chunks.NewFile[schema.SampleRow](w, version)
	if err != nil {
		return nil, err
	}
	t := &Samples{runID: out.RunID, reader: reader, file: file}
	t.encoders = make(chan *groupEncoder, min(runtime.GOMAXPROCS(0), maxEncoders))
	for range cap(t.encoders) {
		encoder, err := file.NewEncoder()
		if err != nil {
			return nil, err
		}
		t.encoders <- &groupEncoder{Encoder: encoder}
	}
	return t, nil
}

// Add appends the samples of s.
func (t *Samples) Add(s *capture.Scrape, window schema.InWindow) error {
	if len(t.filling.values)+len(s.Values) > batchRows || len(t.filling.scrapes) == batchScrapes {
		if err := t.Flush(); err != nil {
			return err
		}
	}
	t.filling.add(s, window)
	return nil
}

// Flush starts encoding what has been added.
func (t *Samples) Flush() error {
	if len(t.filling.values) == 0 {
		return nil
	}
	if err := t.encoding.Wait(); err != nil {
		return err
	}
	t.sorted.fill(&t.filling, t.reader.Series)
	t.filling.reset()
	t.encoding.Go(t.encode)
	return nil
}

func (t *Samples) encode() error {
	rows := len(t.sorted.values)
	groups := make([]*chunks.RowGroup, (rows+groupRows-1)/groupRows)
	var workers errgroup.Group
	for i := range groups {
		encoder := <-t.encoders
		workers.Go(func() (err error) {
			groups[i], err = encoder.encode(t.runID, &t.sorted, i*groupRows, min((i+1)*groupRows, rows))
			t.encoders <- encoder
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	for _, group := range groups {
		if err := t.file.Append(group); err != nil {
			return err
		}
	}
	return nil
}

// Close writes what is left and ends the table.
func (t *Samples) Close() error {
	if err := t.Flush(); err != nil {
		return err
	}
	if err := t.encoding.Wait(); err != nil {
		return err
	}
	return t.file.Close()
}

// Abort waits for the background work, when the table is given up.
func (t *Samples) Abort() { _ = t.encoding.Wait() }
