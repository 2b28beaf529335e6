package hostreadings

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"srtscope/processor/internal/energy/host"
	"srtscope/schema"
)

// ReadCPUPackages leaves out, with a warning, a file that cannot be read. Nothing but the CPUs' energy rests on it.
func (h *Readings) ReadCPUPackages(ctx context.Context, logDir string, paths []string) (warnings []string, err error) {
	warnf := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }

	for _, path := range paths {
		label, err := filepath.Rel(logDir, path)
		if err != nil {
			label = path
		}

		pkg, err := host.ReadPackage(ctx, path, label)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			warnf("%s gives no CPU energy: %v: restore it as srt-slurm wrote it", label, err)
			continue
		case pkg.BadRows == 1:
			warnf("1 row of %s is no reading, on line %d: it is left out", label, pkg.FirstBadLine)
		case pkg.BadRows > 1:
			warnf("%d rows of %s are no reading, the first on line %d: they are left out", pkg.BadRows, label, pkg.FirstBadLine)
		case len(pkg.Sources) == 0:
			warnf("%s has no reading, so it gives no CPU energy: see the log of srt-slurm's CPU telemetry", label)
		}

		if len(pkg.Sources) > 0 {
			pkg.Expect(expectedNodes(filepath.Dir(path)))
			h.packages = append(h.packages, pkg)
		}
	}
	return warnings, nil
}

// expectedNodes returns those that the manifest beside a samples.csv lists. Only the collector that runs on each node writes one.
func expectedNodes(dir string) []string {
	var manifest struct {
		ExpectedNodes []string `json:"expected_nodes"`
	}
	if data, err := schema.ReadText(filepath.Join(dir, schema.ManifestFile)); err == nil {
		_ = json.Unmarshal(data, &manifest) // the readings stand without it
	}
	return manifest.ExpectedNodes
}
