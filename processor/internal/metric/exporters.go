package metric

import (
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// exporters has the times of each exporter's scrapes, by URL. A window's verdict on metrics covers only the servers.
type exporters map[string][]int64

// reasons returns the codes that say why some exporters' scrapes cannot be trusted in a window.
func (e exporters) reasons(role string, urls map[string]bool, w *run.MeasuredWindow) (codes []string) {
	if w.StartNS == nil || w.EndNS == nil {
		return []string{reason.NoBounds.Code}
	}

	for url := range urls {
		if why := stats.FaultOfScrapes(e[url], *w.StartNS, *w.EndNS); why != nil {
			codes = append(codes, why.Code)
		}
	}
	if role == schema.RoleGPU && slices.Contains(w.Warnings, reason.GPUCaptureDamaged.Code) {
		codes = append(codes, reason.GPUCaptureDamaged.Code)
	}
	if role == schema.RoleHost && slices.Contains(w.MetricsReasons, reason.CaptureDamaged.Code) { // it is in the servers' file
		codes = append(codes, reason.CaptureDamaged.Code)
	}

	slices.Sort(codes)
	return slices.Compact(codes)
}
