package tables

import (
	"cmp"
	"iter"
	"slices"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// WriteRun stages what the Run holds: runs.parquet, windows.parquet, workers.parquet, figures.parquet and the evidence.
func WriteRun(out *Output, r *run.Run) error {
	if err := writeTable(out, schema.RunsTable, slices.Values([]schema.RunRow{runRow(r.Summary)})); err != nil {
		return err
	}
	if err := writeTable(out, schema.WindowsTable, slices.Values(r.Summary.Windows)); err != nil {
		return err
	}
	if err := writeTable(out, schema.WorkersTable, workerRows(r)); err != nil {
		return err
	}
	if err := writeTable(out, schema.FiguresTable, r.FigureRows()); err != nil {
		return err
	}
	return out.Write(run.EvidenceFile, r.WriteEvidence)
}

func runRow(s *schema.Summary) schema.RunRow {
	return schema.RunRow{
		RunID:     s.RunID,
		Name:      s.Name,
		StartNS:   cmp.Or(s.StartNS, firstStartNS(s.Windows)),
		Simulated: s.Simulated,
		Tags:      s.Tags,
		Settings:  s.Settings,
		GPUModel:  s.GPUModel,
	}
}

func firstStartNS(windows []schema.WindowRow) (firstNS *int64) {
	for _, w := range windows {
		if w.StartNS != nil && (firstNS == nil || *w.StartNS < *firstNS) {
			firstNS = w.StartNS
		}
	}
	return firstNS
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
