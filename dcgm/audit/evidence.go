package audit

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// evidence returns what the manifest must say, by the files.
func (r *Report) evidence() schema.Evidence {
	e := schema.Evidence{
		PublicationValid:  r.Valid(),
		SampleRowCount:    r.samples.rows,
		ObservedDevices:   []schema.ObservedDevice{},
		WindowValidations: []schema.WindowValidation{},
		ArtifactErrors:    append([]schema.ArtifactError{}, r.artifactErrors...),
	}

	for _, d := range r.Devices {
		e.ObservedDevices = append(e.ObservedDevices, schema.ObservedDevice{
			Host:      d.Host,
			Index:     d.Index,
			UUIDs:     d.UUIDs,
			FirstUnix: d.Readings[0].Unix,
			LastUnix:  d.Readings[len(d.Readings)-1].Unix,
		})
	}

	for _, w := range r.Windows {
		v := schema.WindowValidation{
			ExpectedWindow: w.ExpectedWindow,
			CoverageValid:  len(w.codes) == 0,
			ReasonCodes:    w.codes,
			MaxGapS:        map[string]float64{},
		}
		maps.Copy(v.MaxGapS, w.gaps)
		if w.File != nil {
			v.WindowFile = new(schema.WindowsDir + "/" + w.ID + ".json")
		}
		e.WindowValidations = append(e.WindowValidations, v)
	}
	return e
}

// aboutWindows are the keys of a manifest that change with a window or its result.
var aboutWindows = []string{"window_validations", "artifact_errors", "publication_valid", "reason_codes"}

// compare checks what a final manifest claims against the recomputation and its faults.
func (r *Report) compare(stored map[string]any, recomputed []schema.Detail) (faults []schema.Detail) {
	m := r.Manifest
	mismatch := func(what string) {
		r.ReadingsDiffer = r.ReadingsDiffer || !slices.Contains(aboutWindows, what)
		faults = append(faults, reason.EvidenceMismatch.Detailf(
			"the power manifest's %s does not agree with the files: the package was changed after it was finalized", what))
	}

	if m.SamplesSHA256 != nil && r.samples.digest != "" && *m.SamplesSHA256 != r.samples.digest {
		faults = append(faults, reason.DigestMismatch.Detail())
	}

	evidence := r.evidence()
	for i, v := range m.WindowValidations {
		// For a window that fails coverage, srt-slurm keeps the gaps and InferenceX does not.
		if i < len(evidence.WindowValidations) && !v.CoverageValid && len(v.MaxGapS) == 0 {
			clear(evidence.WindowValidations[i].MaxGapS)
		}
	}

	// Compared as plain values, so that an extra key shows too.
	var want map[string]any
	if data, err := json.Marshal(evidence); err != nil || json.Unmarshal(data, &want) != nil {
		mismatch("evidence")
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if !reflect.DeepEqual(want[key], stored[key]) {
			mismatch(key)
		}
	}

	codes := schema.Codes(recomputed...)
	differs := func(code string) bool { return slices.Contains(codes, code) != slices.Contains(m.ReasonCodes, code) }
	if slices.ContainsFunc(reason.InContract(reason.FromFiles), differs) {
		mismatch("reason_codes")
	}
	if m.ScrapeCount <= r.samples.maxSeq {
		mismatch("scrape_count")
	}

	outsideRun := func(d schema.ObservedDevice) bool {
		return d.FirstUnix < m.StartedUnix || (m.StoppedUnix != nil && d.LastUnix > *m.StoppedUnix)
	}
	if slices.ContainsFunc(evidence.ObservedDevices, outsideRun) {
		mismatch("started_at_unix or stopped_at_unix")
	}
	return faults
}
