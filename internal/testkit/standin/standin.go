// Package standin builds stand-ins for NVIDIA's libraries, so that the real
// bindings run without a GPU. testdata/gpus.h says how they behave.
// It also has an exporter of the same GPUs, and their true energy.
package standin

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"srtscope/internal/testkit"
)

var libraries = map[string]struct{ module, headers, name string }{
	"dcgm": {"github.com/NVIDIA/go-dcgm", "pkg/dcgm", "libdcgm.so.4"},
	"nvml": {"github.com/NVIDIA/go-nvml", "pkg/nvml", "libnvidia-ml.so.1"},
}

// Build compiles the library of a source, "dcgm" or "nvml", into dir.
func Build(compiler, source, dir string, flags ...string) error {
	library := libraries[source]
	module, err := testkit.ModuleDir(library.module)
	if err != nil {
		return err
	}

	headers := filepath.Join(module, library.headers)
	code := testkit.Root("internal", "testkit", "standin", "testdata", source+".c")
	args := slices.Concat(flags, []string{"-shared", "-fPIC", "-I", headers, "-o", filepath.Join(dir, library.name), code, "-lm"})
	output, err := exec.Command(compiler, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", compiler, err, output)
	}
	return nil
}
