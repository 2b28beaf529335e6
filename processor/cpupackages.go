package processor

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"srtscope/processor/internal/energy/host"
	"srtscope/schema"
)

// The places of srt-slurm's CPU packages. One collector writes into the power package's folder, and so is renamed with it.
const (
	cpuDirInPower = "cpu"
	cpuDirInLogs  = "cpu_power"
	// cpuFilesOfNodes are merged into samples.csv when the job ends, unless it is killed.
	cpuFilesOfNodes = "nodes/*.csv"
)

// cpuPackageFiles returns those that there are.
func cpuPackageFiles(place packagePlace) (paths []string) {
	dirs := []string{filepath.Join(place.dir, cpuDirInPower), filepath.Join(place.logDir, cpuDirInLogs)}
	entries, _ := os.ReadDir(place.logDir) // what cannot be listed cannot be read either
	for _, entry := range entries {
		if !place.named && entry.Name() != schema.PowerDir && packageName.MatchString(entry.Name()) {
			dirs = append(dirs, filepath.Join(place.logDir, entry.Name(), cpuDirInPower))
		}
	}

	for _, dir := range dirs {
		if exists(dir, schema.SamplesFile) {
			paths = append(paths, filepath.Join(dir, schema.SamplesFile))
		} else {
			paths = append(paths, filesIn(dir, cpuFilesOfNodes)...)
		}
	}
	return paths
}

// readCPUPackages leaves out, with a warning, a file that cannot be read. Nothing but the CPUs' energy rests on it.
func (p *pass) readCPUPackages(ctx context.Context) error {
	place, err := p.logs.locatePackage()
	if err != nil {
		return err
	}

	for _, path := range cpuPackageFiles(place) {
		label, err := filepath.Rel(place.logDir, path)
		if err != nil {
			label = path
		}

		pkg, err := host.ReadPackage(ctx, path, label)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			p.logs.warnf("%s gives no CPU energy: %v: restore it as srt-slurm wrote it", label, err)
			continue
		case pkg.BadRows > 0:
			p.logs.warnf("%d rows of %s are no reading, the first on line %d: they are left out", pkg.BadRows, label, pkg.FirstBadLine)
		case len(pkg.Sources) == 0:
			p.logs.warnf("%s has no reading, so it gives no CPU energy: see the log of srt-slurm's CPU telemetry", label)
		}

		if len(pkg.Sources) > 0 {
			pkg.Expect(expectedNodes(filepath.Dir(path)))
			p.hosts.packages = append(p.hosts.packages, pkg)
		}
	}
	return nil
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
