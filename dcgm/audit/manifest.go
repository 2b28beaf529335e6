package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"srtscope/internal/reason"
	"srtscope/schema"
)

var objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// readManifest returns the manifest, and the same as plain JSON values. m is nil if it cannot be used.
func readManifest(dir string) (m *schema.Manifest, stored map[string]any, faults []schema.Detail, err error) {
	path := filepath.Join(dir, schema.ManifestFile)
	data, err := readJSON(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, []schema.Detail{reason.ManifestMissing.Detail()}, nil
	}

	m = new(schema.Manifest)
	if err == nil {
		err = cmp.Or(json.Unmarshal(data, &stored), json.Unmarshal(data, m))
	}
	// A later version explains whatever else does not fit.
	if versionErr := schema.CheckVersion(path, m.Version, schema.PowerVersion); versionErr != nil {
		return nil, nil, nil, versionErr
	}
	if err != nil {
		return nil, nil, []schema.Detail{reason.ManifestMalformed.Detailf("%s: %v", schema.ManifestFile, err)}, nil
	}

	for _, expected := range unmet(m, stored) {
		faults = append(faults, reason.ManifestMalformed.Detailf("%s: expected %s", schema.ManifestFile, expected))
	}
	return m, stored, faults, nil
}

// unmet lists the contract's rules for a final manifest that m breaks.
func unmet(m *schema.Manifest, stored map[string]any) (broken []string) {
	need := func(holds bool, rule string) {
		if !holds {
			broken = append(broken, rule)
		}
	}

	for _, key := range []string{"required", "started_at_unix", "scrape_count", "publication_valid", "reason_codes"} {
		need(stored[key] != nil, "the key "+key)
	}

	isOfContract := m.Version == schema.PowerVersion && m.Producer == schema.Producer &&
		m.Unit == schema.PowerUnit && m.TimestampSource == schema.ClockSource
	need(isOfContract, "the contract's schema_version, producer, unit and timestamp_source")

	texts := []string{m.JobID, m.RunName, m.ProducerVersion, m.SourceMetric, m.PowerScope, m.Exporter.Image, m.Exporter.Command}
	need(!slices.Contains(texts, ""),
		"text in job_id, run_name, producer_version, source_metric, power_scope, and dcgm_exporter's image and command")
	need(m.Exporter.Port > 0 && m.Exporter.Port < 1<<16, "a port in dcgm_exporter")
	need(m.ProducerCommit == nil || objectID.MatchString(*m.ProducerCommit), "null or a whole commit id in producer_git_commit")
	need(m.IntervalS > 0 && m.IntervalS <= schema.MaxSampleGapS && m.TimeoutS > 0, "a sample interval of at most 3 s, and a request timeout")
	need(m.StoppedUnix != nil && *m.StoppedUnix >= m.StartedUnix, "stopped_at_unix, not before started_at_unix")

	outsideContract := func(code string) bool { return reason.Of(code).Contract == 0 }
	need(hasNoRepeat(m.ReasonCodes) && !slices.ContainsFunc(m.ReasonCodes, outsideContract), "only the contract's reason_codes, each once")
	need(hasNoRepeat(m.ExpectedWindows), "each of expected_windows once")

	for _, d := range m.ExpectedDevices {
		need(servesOnlyWorkers(d), "a prefill, decode or agg worker for "+deviceKey{d.Host, d.Index}.String())
	}
	need(hasNoRepeat(keysOf(m.ExpectedDevices)), "each of expected_devices once")
	return broken
}

func servesOnlyWorkers(d schema.ExpectedDevice) bool {
	isNoWorker := func(a schema.Assignment) bool {
		return a.Role != schema.RolePrefill && a.Role != schema.RoleDecode && a.Role != schema.RoleAgg
	}
	return len(d.Assignments) > 0 && !slices.ContainsFunc(d.Assignments, isNoWorker)
}

func hasNoRepeat[T comparable](list []T) bool {
	seen := map[T]bool{}
	for _, item := range list {
		seen[item] = true
	}
	return len(seen) == len(list)
}

// lifecycleFaults lists what the collector's own run rules out.
func lifecycleFaults(m *schema.Manifest) (faults []schema.Detail) {
	switch {
	case !m.Final():
		faults = append(faults, reason.ManifestNotComplete.Detailf(
			"the power package's status is %s: the collector was killed, or is still running", m.Status))
	case m.Status != schema.StatusComplete:
		faults = append(faults, reason.ManifestNotComplete.Detailf("the power package's status is %q", m.Status))
	}

	for _, code := range m.ReasonCodes {
		// Exporters that were only late do no harm, unless the run had to wait for them.
		harmless := code == schema.ExporterStartupTimeout && !m.Required
		if r := reason.Of(code); r.Contract == reason.Lifecycle && !harmless {
			faults = append(faults, r.Detail())
		}
	}

	if nodes := len(m.ClockSyncFailures); nodes > 0 {
		faults = append(faults, reason.ClockSyncFailed.Detailf(
			"the power package lists %d %s not in step", nodes, reason.OneOrMany(nodes, "node whose clock was", "nodes whose clocks were")))
	}
	return faults
}
