package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/exposition"
)

// NoIndex is the Index of a series that has none.
const NoIndex = -1

// GPUName is a metric's name, found in the table of exporters.
type GPUName struct {
	Exporter *GPUExporter
	*GPUMetric
	// Rank is lower for the name of a signal that is preferred.
	Rank int
}

// FindGPUName looks a metric up.
func FindGPUName(name string) (GPUName, bool) {
	for _, exporter := range GPUExporters {
		for rank := range exporter.Metrics {
			metric := &exporter.Metrics[rank]
			if name == metric.Name || (exporter.AnyPrefix && strings.HasSuffix(name, metric.Name)) {
				return GPUName{exporter, metric, rank}, true
			}
		}
	}
	return GPUName{}, false
}

// GPUSeries is what the labels of a series say of its GPU.
type GPUSeries struct {
	GPUName
	Index    int
	Identity string // "" if it has none
	MIG      bool
	// Partition is above 0 for a part of a card that has no sensors of its own.
	Partition int
	Card      string
	Model     string
	// TwoDies and OneDie are both false if its model does not tell.
	TwoDies, OneDie bool
}

// instinctModel is in the name of each of AMD's accelerators, and not in their part numbers.
const instinctModel = "MI"

// Series reads the labels of a series with that name. It reports false if the series is no reading of the signal.
func (n GPUName) Series(labels exposition.Labels) (GPUSeries, bool) {
	e := n.Exporter
	if n.Filter != nil && !n.Filter.passes(labels) {
		return GPUSeries{}, false
	}
	if e.OwnLabels != nil && !hasAny(labels, e.OwnLabels) {
		return GPUSeries{}, false
	}

	series := GPUSeries{
		GPUName:  n,
		Index:    NoIndex,
		Identity: firstValue(labels, e.IdentityLabels),
		MIG:      firstValue(labels, e.MIGLabels) != "",
		Card:     firstValue(labels, e.CardLabels),
		Model:    firstValue(labels, e.ModelLabels),
	}
	if index, err := strconv.Atoi(firstValue(labels, e.IndexLabels)); err == nil && index >= 0 {
		series.Index = index
	}
	if partition, err := strconv.Atoi(firstValue(labels, e.PartitionLabels)); err == nil {
		series.Partition = partition
	}
	series.TwoDies = slices.ContainsFunc(e.TwoDieModels, func(name string) bool { return strings.Contains(series.Model, name) })
	series.OneDie = e.TwoDieModels != nil && !series.TwoDies && strings.Contains(series.Model, instinctModel)
	if strings.Trim(series.Card, "0") == "" { // a card without a serial number
		series.Card = ""
	}
	return series, true
}

func hasAny(labels exposition.Labels, names []string) bool {
	return slices.ContainsFunc(labels, func(label exposition.Label) bool { return slices.Contains(names, label.Name) })
}

// firstValue passes over what exporters write for a value that they lack.
func firstValue(labels exposition.Labels, names []string) string {
	for _, name := range names {
		if value := strings.TrimSpace(labels.Get(name)); value != "" && value != "N/A" && value != "NA" {
			return value
		}
	}
	return ""
}

// NeedsLabels reports whether a series must have both an index and an identity. Otherwise either will do.
func (e *GPUExporter) NeedsLabels() bool { return e.OwnLabels == nil }

// IdentityBySlot stands in for the identity of a GPU whose exporter gives none.
func IdentityBySlot(host string, index int) string { return fmt.Sprintf("%s/gpu%d", host, index) }

// Read returns a value in the unit of its signal, and false if it is a blank or no number. It may be negative.
func (m *GPUMetric) Read(value float64) (float64, bool) {
	isReading := value < m.Blank && (value != 0 || !m.ZeroIsBlank)
	return value * cmp.Or(m.Times, 1) / cmp.Or(m.Over, 1), isReading
}

// IsReading reports whether a value of a GPU metric is one, and not negative, no number or a blank.
// An unknown name is taken for a field of 32 bits.
func IsReading(metric string, value float64) bool {
	name, known := FindGPUName(metric)
	if !known {
		return value >= 0 && value < blank32
	}
	_, isReading := name.Read(value)
	return isReading && value >= 0
}
