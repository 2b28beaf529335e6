package run

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/parquet-go/parquet-go"
)

// rows yields the rows of one of the run's tables, and after an error no more. A table that is not there has none.
// Row may have fewer columns than the table, and optional ones that it lacks.
func rows[Row any](r *Run, name string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var none Row
		file, err := r.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if err != nil {
			yield(none, damaged(name, err))
			return
		}
		defer file.Close()

		if err := readRows(file, yield); err != nil {
			yield(none, damaged(file.Name(), err))
		}
	}
}

func readRows[Row any](file *os.File, yield func(Row, error) bool) error {
	const batchRows = 256

	info, err := file.Stat()
	if err != nil {
		return err
	}
	table, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true))
	if err != nil {
		return err
	}
	// The reader panics at columns that do not fit.
	if _, err := parquet.Convert(parquet.SchemaOf(new(Row)), table.Schema()); err != nil {
		return err
	}
	reader := parquet.NewGenericReader[Row](table)
	defer reader.Close()

	batch := make([]Row, batchRows)
	for {
		clear(batch) // or the reader would write through the pointers of rows that were yielded
		count, err := reader.Read(batch)
		for _, row := range batch[:count] {
			if !yield(row, nil) {
				return nil
			}
		}

		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
