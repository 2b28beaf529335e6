package tables

import (
	"iter"
	"slices"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// WriteRun stages what is known by window: windows.parquet, workers.parquet, figures.parquet and the evidence.
func WriteRun(out *Output, r *run.Run) error {
	if err := Write(out, schema.WindowsTable, slices.Values(r.Summary.Windows)); err != nil {
		return err
	}
	if err := Write(out, schema.WorkersTable, workerRows(r)); err != nil {
		return err
	}
	if err := Write(out, schema.FiguresTable, r.FigureRows()); err != nil {
		return err
	}
	return out.Write(run.EvidenceFile, r.WriteEvidence)
}

func workerRows(r *run.Run) iter.Seq[schema.WorkerRow] {
	return func(yield func(schema.WorkerRow) bool) {
		for _, w := range r.Windows {
			for _, worker := range w.Workers {
				if !yield(worker.WorkerRow) {
					return
				}
			}
		}
	}
}
