package sources

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"srtscope/schema"
)

// packageName matches the power package of a log directory, and those of its earlier attempts.
var packageName = regexp.MustCompile(`^power(\.\d+)?$`)

// IsRenamedPackage reports whether a folder's name is that of an earlier attempt's power package.
func IsRenamedPackage(name string) bool {
	return name != schema.PowerDir && packageName.MatchString(name)
}

// PackagePlace is where a power package lies.
type PackagePlace struct {
	Dir        string
	ResultsDir string // which its result paths are relative to
	LogDir     string // which has windows/
	Named      bool   // by the user, who then wants no other
}

// LocatePackage returns the place of the run's power package, which need not exist unless PowerDir names it.
func (in Input) LocatePackage() (PackagePlace, error) {
	switch {
	case in.PowerDir == "" && Exists(in.Dir, schema.ManifestFile) && Exists(in.Dir, schema.SamplesFile):
		parent := filepath.Join(in.Dir, "..") // of the package, which was named in the place of a log directory
		return PackagePlace{Dir: in.Dir, ResultsDir: parent, LogDir: parent, Named: true}, nil
	case in.PowerDir == "":
		return PackagePlace{Dir: filepath.Join(in.Dir, schema.PowerDir), ResultsDir: in.Dir, LogDir: in.Dir}, nil
	case filepath.IsLocal(in.PowerDir) && Exists(in.Dir, in.PowerDir):
		return PackagePlace{Dir: filepath.Join(in.Dir, in.PowerDir), ResultsDir: in.Dir, LogDir: in.Dir, Named: true}, nil
	case !Exists(in.PowerDir):
		return PackagePlace{}, fmt.Errorf("--power-dir %s does not exist, neither here nor in %s", in.PowerDir, in.Dir)
	}

	logDir, err := filepath.Abs(in.Dir)
	if err != nil {
		return PackagePlace{}, err
	}
	powerDir, err := filepath.Abs(in.PowerDir)
	if err != nil {
		return PackagePlace{}, err
	}

	resultsDir := filepath.Dir(powerDir)
	if strings.HasPrefix(powerDir, logDir+string(filepath.Separator)) {
		resultsDir = logDir
	}
	return PackagePlace{Dir: powerDir, ResultsDir: resultsDir, LogDir: in.Dir, Named: true}, nil
}

// EarlierPackages returns the folders that later attempts have renamed, unless the user has named a package.
func (p PackagePlace) EarlierPackages() (dirs []string) {
	if p.Named {
		return nil
	}

	entries, _ := os.ReadDir(p.LogDir) // what cannot be listed cannot be read either
	for _, entry := range entries {
		dir := filepath.Join(p.LogDir, entry.Name())
		if IsRenamedPackage(entry.Name()) && IsDir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// The places of srt-slurm's CPU packages. One collector writes into the power package's folder, and so is renamed with it.
const (
	cpuDirInPower = "cpu"
	cpuDirInLogs  = "cpu_power"
	// cpuFilesOfNodes are merged into samples.csv when the job ends, unless it is killed.
	cpuFilesOfNodes = "nodes/*.csv"
)

// CPUPackageFiles returns the files of readings that the CPU packages have.
func (p PackagePlace) CPUPackageFiles() (paths []string) {
	dirs := []string{filepath.Join(p.Dir, cpuDirInPower), filepath.Join(p.LogDir, cpuDirInLogs)}
	for _, earlier := range p.EarlierPackages() {
		dirs = append(dirs, filepath.Join(earlier, cpuDirInPower))
	}

	for _, dir := range dirs {
		if Exists(dir, schema.SamplesFile) {
			paths = append(paths, filepath.Join(dir, schema.SamplesFile))
		} else {
			paths = append(paths, FilesIn(dir, cpuFilesOfNodes)...)
		}
	}
	return paths
}
