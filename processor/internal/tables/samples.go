package tables

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
	"srtscope/processor/internal/tables/chunks"
	"srtscope/schema"
)

const (
	// groupRows cuts a sorted batch into row groups. Each spans few metrics, so
	// that readers skip most of them when they filter on one.
	groupRows   = 128 << 10
	maxEncoders = 8
)

// samples writes samples.parquet. When a batch is full, every core encodes it.
// Batches end by their contents alone, so the file does not depend on the number of cores.
type samples struct {
	catalog *capture.Catalog
	file    *chunks.File

	batch    batch
	sorted   sortedBatch
	encoders chan *groupEncoder
}

func newSamples(out *Output, catalog *capture.Catalog) (*samples, error) {
	file, err := newChunkedTable[schema.SampleRow](out, schema.SamplesTable)
	if err != nil {
		return nil, err
	}

	t := &samples{
		catalog:  catalog,
		file:     file,
		batch:    batch{lastLists: map[*capture.Endpoint]*capture.SeriesList{}},
		sorted:   sortedBatch{next: paged.NewArray[int32](catalog.Store)},
		encoders: make(chan *groupEncoder, min(runtime.GOMAXPROCS(0), maxEncoders)),
	}
	for range cap(t.encoders) {
		encoder, err := file.NewEncoder()
		if err != nil {
			return nil, err
		}
		t.encoders <- &groupEncoder{Encoder: encoder, runID: out.RunID, catalog: catalog}
	}
	return t, nil
}

func (t *samples) add(s *capture.Scrape, window schema.InWindow) error {
	if len(s.Values) == 0 {
		return nil
	}

	t.batch.add(s, window, t.catalog.LiveSeries())
	if !t.batch.isFull() {
		return nil
	}

	t.sort()
	defer t.batch.reset()
	return t.writeSorted()
}

// sort is the only step that uses the catalog's Store.
func (t *samples) sort() { t.sorted.fill(&t.batch, t.catalog) }

func (t *samples) writeSorted() error {
	series := t.sorted.groups(groupRows)
	groups := make([]*chunks.RowGroup, len(series))

	var workers errgroup.Group
	for i := range groups {
		encoder := <-t.encoders
		workers.Go(func() (err error) {
			groups[i], err = encoder.encode(&t.sorted, series[i])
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

// close follows sort. It writes what is left, and ends the table.
func (t *samples) close() error {
	if err := t.writeSorted(); err != nil {
		return err
	}
	return t.file.Close()
}
