package powerlog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"srtscope/processor/internal/signals"
)

// The names of the columns that are read: nvidia-smi's, and then amd-smi's. Of several in one log, the first counts.
var (
	timeNames  = []string{"timestamp"}
	powerNames = []string{
		"power.draw", "power.draw.average", "power.draw.instant",
		"socket_power", "average_socket_power", "current_socket_power", "power_usage",
	}
	indexNames = []string{"index", "gpu"}
	uuidNames  = []string{"uuid", "gpu_uuid"}
	busNames   = []string{"pci.bus_id", "gpu_bus_id", "pci.bus", "bdf"}
	modelNames = []string{"name", "gpu_name", "market_name"}
	// Neither program writes the host, but people add it to the rows of several nodes.
	hostNames = []string{"hostname", "host", "node"}
)

// statusColumns are those that tell whether the power can be true, and give the GPUs' other figures.
var statusColumns = [...]struct {
	signal signals.GPUSignal
	unit   string // a column that says another is passed over
	names  []string
}{
	{signals.UtilizationPct, "%", []string{"utilization.gpu", "gfx_activity"}},
	{signals.MemoryUsedMiB, "MiB", []string{"memory.used", "used_vram"}},
	{signals.PowerLimitW, "W", []string{"enforced.power.limit", "power.limit"}},
	{signals.SMClockMHz, "MHz", []string{"clocks.current.sm", "clocks.sm", "gfx_0_clk"}},
	{signals.TemperatureC, "C", []string{"temperature.gpu", "hotspot"}},
	{signals.ThrottleBits, "", []string{"clocks_event_reasons.active", "clocks_throttle_reasons.active"}},
}

const absent = -1

// Columns says where a row has the cells that are read.
type Columns struct {
	count int

	time, power      int
	index, uuid, bus int
	host, model      int
	status           [len(statusColumns)]int
	// powers has power, and then the columns that stand in for it where it is blank.
	powers []int
}

// ParseColumns takes names such as timestamp,index,power.draw. A column of any other name is passed over.
func ParseColumns(list string) (*Columns, error) {
	names := splitCells(nil, list, ',')
	columns := findColumns(names)
	if columns.time == absent || columns.power == absent {
		return nil, errors.New("expected every column of the log, timestamp and power.draw among them, as in timestamp,index,power.draw")
	}
	return columns, checkHeader(names, columns)
}

// spelling makes "Power Draw" and power_draw the same name as power.draw.
var spelling = strings.NewReplacer(" ", ".", "_", ".")

func findColumns(header []string) *Columns {
	var names []string
	for _, cell := range header {
		name, _ := nameAndUnit(cell)
		names = append(names, spelling.Replace(name))
	}
	find := func(wanted []string) int {
		for _, name := range wanted {
			if place := slices.Index(names, spelling.Replace(name)); place >= 0 {
				return place
			}
		}
		return absent
	}

	c := &Columns{
		count: len(withoutEmptyEnd(header)),
		time:  find(timeNames),
		power: find(powerNames),
		index: find(indexNames),
		uuid:  find(uuidNames),
		bus:   find(busNames),
		host:  find(hostNames),
		model: find(modelNames),
	}

	for i, column := range statusColumns {
		c.status[i] = find(column.names)
		if c.status[i] != absent && !hasUnit(header[c.status[i]], column.unit) {
			c.status[i] = absent
		}
	}
	for _, name := range powerNames {
		if place := slices.Index(names, spelling.Replace(name)); place >= 0 && hasUnit(header[place], "W") {
			c.powers = append(c.powers, place)
		}
	}
	return c
}

// nameAndUnit splits a cell such as "power.draw [W]".
func nameAndUnit(cell string) (name, unit string) {
	name, unit, _ = strings.Cut(strings.ReplaceAll(cell, "(", "["), "[")
	return strings.ToLower(strings.Trim(name, "# \t")), strings.Trim(unit, "]) ")
}

// hasUnit is also true of a header's cell that has none.
func hasUnit(cell, wanted string) bool {
	_, unit := nameAndUnit(cell)
	return unit == "" || strings.EqualFold(unit, wanted)
}

func (c *Columns) powerCell(cells []string) string {
	for _, place := range c.powers {
		if !isBlank(cells[place]) {
			return cells[place]
		}
	}
	return ""
}

// checkHeader refuses one whose power would be misread.
func checkHeader(header []string, c *Columns) error {
	power, unit := nameAndUnit(header[c.power])
	if !hasUnit(header[c.power], "W") {
		return fmt.Errorf("%s is in %.20q: expected watts, as nvidia-smi writes them", power, unit)
	}

	for _, cell := range header[c.power+1:] {
		if name, _ := nameAndUnit(cell); spelling.Replace(name) == spelling.Replace(power) {
			return fmt.Errorf("there are two columns of %s: expected a row for each GPU, or a file for each", power)
		}
	}
	return nil
}

func (c *Columns) hasStatus() bool {
	return slices.ContainsFunc(c.status[:], func(place int) bool { return place != absent })
}

// namesGPUs reports whether a row says which GPU it is of.
func (c *Columns) namesGPUs() bool { return c.index != absent || c.uuid != absent || c.bus != absent }

// isWhole reports whether the last row of a file, which has no line end, can have lost nothing that is needed:
// "5" may be the start of "512.3 W".
func (c *Columns) isWhole(cells []string) bool {
	last := c.count - 1
	switch {
	case len(cells) < c.count:
		return false
	case last == c.power || (slices.Contains(c.powers, last) && isBlank(cells[c.power])):
		return strings.HasSuffix(cells[last], "W")
	}
	return !slices.Contains([]int{c.time, c.index, c.uuid, c.bus, c.host}, last)
}
