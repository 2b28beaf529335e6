package tables

import (
	"iter"
	"slices"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// WriteRun stages what is known by window: windows.parquet, workers.parquet, figures.parquet and evidence.json.
func WriteRun(out *Output, r *run.Run) error {
	if err := Write(out, schema.WindowsTable, slices.Values(r.Summary.Windows)); err != nil {
		return err
	}
	if err := Write(out, schema.WorkersTable, workerRows(r)); err != nil {
		return err
	}
	if err := writeFigures(out, r); err != nil {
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

func writeFigures(out *Output, r *run.Run) error {
	table, err := NewTable[schema.FigureRow](out, schema.FiguresTable)
	if err != nil {
		return err
	}
	for _, w := range r.Windows {
		for _, row := range w.FigureRows() {
			if err := table.Add(row); err != nil {
				return err
			}
		}
	}
	return table.Close()
}
