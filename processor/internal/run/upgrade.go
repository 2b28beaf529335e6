package run

import (
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// upgrade fills in what earlier releases did not store.
func upgrade(summary *schema.Summary) {
	if summary.Settings == nil {
		summary.Settings = map[string]string{}
	}
	if summary.Tags == nil {
		summary.Tags = map[string]string{}
	}
	if summary.Limits == nil {
		summary.Limits = []schema.Limit{}
	}
	upgradeWindows(summary)
}

// IsOfFirstRelease reports whether that release processed the window. It took a rate's --concurrency for the load.
func (w *MeasuredWindow) IsOfFirstRelease() bool { return w.Attempt == nil }

// upgradeWindows works out what the first release did not store of its windows. It knew no rates, labels or failures.
func upgradeWindows(summary *schema.Summary) {
	repeats := map[string]int64{}
	for i := range summary.Windows {
		w := &summary.Windows[i]
		if w.Name != "" {
			continue
		}

		w.Name = w.Label()
		w.Labels = map[string]string{}
		if text(w.Status) == schema.WindowCompleted && w.ClientDurationS == nil {
			w.Reasons = append(w.Reasons, reason.ResultUnusable.Code)
		}
		w.Valid = text(w.Status) == schema.WindowCompleted && len(reason.Spoiling(w.Reasons)) == 0

		if w.WindowID != nil {
			repeats[w.Name]++
			w.PointID = new(w.Name)
			w.Repeat = new(repeats[w.Name])
		}
		if summary.Power != nil {
			w.EnergyGrade = new(releasedEnergyGrade(w))
		}
	}
}

func releasedEnergyGrade(w *schema.WindowRow) string {
	if w.TotalGPUEnergyJ == nil && w.EstimatedTotalGPUEnergyJ == nil {
		return schema.GradeInvalid
	}
	grade, _ := figure.EnergyGrade(slices.Concat(w.Reasons, w.Warnings))
	return grade
}
