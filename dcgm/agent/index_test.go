package agent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/dcgm/agent/internal/source"
	"srtscope/internal/testkit"
)

func TestIndexesAreTheNodes(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"0000:1b:00.0", "0000:a8:00.0", "0008:06:00.0", "0019:06:00.0", "bind", "module"} {
		testkit.Write(t, filepath.Join(dir, name), "")
	}
	visible := func(busID string, minor int) source.Identity { return source.Identity{BusID: busID, Minor: &minor} }
	for name, c := range map[string]struct {
		gpus   []source.Identity
		listed []string
		want   []int
		warns  bool
	}{
		"two of four, and minors in another order": {[]source.Identity{visible("00000000:A8:00.0", 0), visible("00000019:06:00.0", 1)}, nodeBusIDs(dir), []int{1, 3}, true},
		"no list, and none hidden":                 {[]source.Identity{visible("", 1), visible("", 0)}, nil, []int{0, 1}, false},
		"no list, and some hidden":                 {[]source.Identity{visible("", 2), visible("", 3)}, nil, []int{2, 3}, true},
		"nothing to go by":                         {[]source.Identity{{}, {}}, nodeBusIDs(dir), []int{0, 1}, true},
	} {
		gpus := []*gpu{{Identity: c.gpus[0]}, {Identity: c.gpus[1], id: 1}}
		warning := number(gpus, 2, c.listed)
		assert.Equal(t, c.want, []int{gpus[0].index, gpus[1].index}, name)
		assert.Equal(t, c.warns, warning != "", name)
	}
}
