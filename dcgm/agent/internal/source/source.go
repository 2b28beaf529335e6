// Package source reads GPUs through libdcgm or NVML. It only ever reads.
package source

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/dl"
)

// MIGMode stands among a GPU's readings, and is 1 if MIG is on.
const MIGMode = "mig_mode"

// Source is an open library. Any call may hang, and calls for different GPUs may run at once.
type Source interface {
	// IDs returns the library's own numbers for the GPUs that it sees.
	IDs() []int
	// Identify may be called again after it has failed.
	Identify(id int) (Identity, error)
	// Read returns the fields that the GPU has, by metric name. Blank and unsupported ones are left out.
	Read(id int) (map[string]Reading, error)
	Close()
}

// Identity is what does not change about a GPU. Only its UUID is always known.
type Identity struct {
	UUID, Model, BusID, Driver string
	Minor                      *int // of /dev/nvidiaN
}

// Reading is a value in the unit of its metric, and when it was taken.
type Reading struct {
	Value float64
	At    time.Time
}

// library is a shared library that stays loaded. The bindings resolve a symbol
// at its first call, and a missing one kills the process: so ask first.
type library struct{ *dl.DynamicLibrary }

func openLibrary(name, remedy string) (library, error) {
	l := library{dl.New(name, dl.RTLD_LAZY|dl.RTLD_GLOBAL)}
	if err := l.Open(); err != nil {
		return l, fmt.Errorf("%s cannot be loaded (%w): %s", name, err, remedy)
	}
	return l, nil
}

func (l library) has(symbol string) bool { return l.Lookup(symbol) == nil }

// need returns an error that names the symbols that are missing.
func (l library) need(remedy string, symbols ...string) error {
	missing := slices.DeleteFunc(symbols, l.has)
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %s: %s", l.Name, strings.Join(missing, ", "), remedy)
	}
	return nil
}
