package run

import (
	"io/fs"
	"os"
	"path/filepath"

	"srtscope/internal/openfile"
	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// OfSummary returns as much of a Run as a summary holds: its windows, with the deployment's figures that have columns.
func OfSummary(summary *schema.Summary) *Run {
	r := newRun(summary, func(string) (*os.File, error) { return nil, fs.ErrNotExist })
	r.takePowerDetailsFromSummary()
	r.takeMissingFiguresFromColumns()
	return r
}

func newRun(summary *schema.Summary, open func(name string) (*os.File, error)) *Run {
	r := &Run{Summary: summary, Open: open}
	for _, row := range summary.Windows {
		r.Windows = append(r.Windows, &MeasuredWindow{WindowRow: row})
	}
	return r
}

// Read reads the rest of a processed directory, after ReadSummary. The Run lacks what any missing file holds.
func Read(dir string, summary *schema.Summary) (*Run, error) {
	evidence, err := readEvidence(filepath.Join(dir, EvidenceFile), summary)
	if err != nil {
		return nil, err
	}

	r := newRun(summary, OpenerOf(dir))
	if err := r.readWorkers(); err != nil {
		return nil, err
	}

	if evidence == nil {
		r.takePowerDetailsFromSummary()
	} else {
		r.takeEvidence(evidence)
		if err := r.readFigures(); err != nil {
			return nil, err
		}
	}
	r.takeMissingFiguresFromColumns()
	return r, nil
}

// OpenerOf returns the Open of a Run whose tables are in dir.
func OpenerOf(dir string) func(name string) (*os.File, error) {
	return func(name string) (*os.File, error) {
		file, _, err := openfile.Regular(filepath.Join(dir, name))
		return file, err
	}
}

// owner says whose a row is. The deployment has no role and no worker.
type owner struct{ window, role, worker string }

func (r *Run) readWorkers() error {
	windows := r.windowsByID()
	earlier := map[owner]int{} // rows, each of which went to another window of that id
	for row, err := range rows[schema.WorkerRow](r, schema.WorkersTable) {
		if err != nil {
			return err
		}

		whose := owner{text(row.WindowID), row.Role, row.Worker}
		if candidates := windows[whose.window]; earlier[whose] < len(candidates) {
			w := candidates[earlier[whose]]
			w.Workers = append(w.Workers, &Worker{WorkerRow: row})
		}
		earlier[whose]++
	}
	return nil
}

func (r *Run) takeEvidence(file *evidenceFile) {
	r.Inventory = &file.Inventory
	r.Origin = file.Origin
	for i, w := range r.Windows {
		w.Evidence = file.Windows[i]
	}
}

func (r *Run) takePowerDetailsFromSummary() {
	if r.Summary.Power == nil {
		return
	}
	windows := r.windowsByID()
	for _, power := range r.Summary.Power.Windows {
		for _, w := range windows[text(power.WindowID)] {
			w.PowerDetails = power.Details
		}
	}
}

func (r *Run) readFigures() error {
	sets := map[owner]*figure.Set{}
	for id, windows := range r.windowsByID() {
		w := windows[0]
		sets[owner{window: id}] = &w.Figures
		for _, worker := range w.Workers {
			sets[owner{id, worker.Role, worker.Worker}] = &worker.Figures
		}
	}

	for row, err := range rows[schema.FigureRow](r, schema.FiguresTable) {
		if err != nil {
			return err
		}
		if set := sets[owner{text(row.WindowID), text(row.Role), text(row.Worker)}]; set != nil {
			set.AddRow(row)
		}
	}
	return nil
}

func (r *Run) takeMissingFiguresFromColumns() {
	for _, w := range r.Windows {
		if w.Figures == nil {
			w.Figures = figure.FromWindow(&w.WindowRow)
		}
		for _, worker := range w.Workers {
			if worker.Figures == nil {
				worker.Figures = figure.FromWorker(&worker.WorkerRow, &w.WindowRow)
			}
		}
	}
}

// text returns "" for null.
func text(cell *string) string {
	if cell == nil {
		return ""
	}
	return *cell
}
