package host

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/openfile"
	"srtscope/processor/internal/energy/csvline"
)

// The columns of srt-slurm's CPU package that are read. Its two collectors number their versions apart, so they go by name.
// total_power_w is not among them: it repeats the sum of the sockets on every row, and is of the core rails under DCGM.
const (
	timeColumn   = "timestamp_unix"
	hostColumn   = "hostname"
	sourceColumn = "source"
	sensorColumn = "sensor"
	socketColumn = "socket_id"
	wattsColumn  = "power_w"
	// railColumn is in the versions that have a row for each socket. Version 1 has one for each rail.
	railColumn = "cpu_rail_w"
)

const (
	maxLineBytes = 64 << 10
	// maxTitleLines may come before the header, as in a file that a spreadsheet has saved.
	maxTitleLines = 20
	// These bound the work on a file whose names are noise.
	maxNodes          = 10_000
	maxSensorsPerNode = 256
)

// Package is one samples.csv of srt-slurm's CPU telemetry.
type Package struct {
	Sources []*Source // one for each node
	// FirstUnix and LastUnix are the times of its first and last row.
	FirstUnix, LastUnix float64
	// BadRows counts those that are no reading. The first is on the line FirstBadLine.
	BadRows, FirstBadLine int
}

// Expect adds a source without readings for each of some hosts, so that a node without rows is missed.
func (p *Package) Expect(hosts []string) {
	for _, host := range hosts[:min(len(hosts), maxNodes)] {
		if strings.TrimSpace(host) != "" {
			p.Sources = append(p.Sources, &Source{host: host})
		}
	}
}

// SeenFrom returns its sources, with their names. "localhost" in a package is the sidecar's host, as it is among the GPUs.
func (p *Package) SeenFrom(sidecarHost string) []*Source {
	for _, source := range p.Sources {
		source.Names = NamesOf(source.host, sidecarHost)
	}
	return p.Sources
}

// packageReader reads one file.
type packageReader struct {
	Package
	label string

	separator string
	columns   map[string]int // nil until the header is found
	width     int
	cells     []string // of the current row

	byHost map[string]*Source
	named  map[string]engine.HostSensor // by the cell "sensor"
}

// ReadPackage reads the file at path, which messages call by label.
func ReadPackage(ctx context.Context, path, label string) (*Package, error) {
	file, _, err := openfile.Regular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	r := &packageReader{label: label, byHost: map[string]*Source{}, named: map[string]engine.HostSensor{}}
	r.FirstUnix, r.LastUnix = maybe.Unknown, maybe.Unknown

	lines := csvline.NewScanner(file)
	number := 0
	for lines.Scan() && ctx.Err() == nil {
		number++
		if len(lines.Bytes()) > maxLineBytes {
			return nil, fmt.Errorf("line %d is over %d bytes, and so is no row of it", number, maxLineBytes)
		}
		if err := r.addLine(number, lines.Text()); err != nil {
			return nil, err
		}
	}

	if r.columns == nil && number > 0 {
		return nil, errNoHeader
	}
	return &r.Package, cmp.Or(lines.Err(), context.Cause(ctx))
}

var errNoHeader = errors.New("it has no header with " + timeColumn + ", " + hostColumn + ", " + sensorColumn + " and " + wattsColumn)

func (r *packageReader) addLine(number int, line string) error {
	text := strings.TrimRight(line, "\r\n")
	if r.columns == nil {
		if !r.takeHeader(text) && number > maxTitleLines {
			return errNoHeader
		}
		return nil
	}

	r.split(text)
	// The collector may be writing it. A cell that has another after it is whole.
	isTorn := text == line && (len(r.cells) < r.width || r.columns[wattsColumn] == r.width-1)
	isEmpty := strings.Trim(text, r.separator+` "`) == ""
	if isTorn || isEmpty || r.cell(timeColumn) == timeColumn { // files that were joined repeat the header
		return nil
	}

	unix, watts := r.number(timeColumn), r.number(wattsColumn)
	isBlank := r.cell(wattsColumn) == ""
	isRow := len(r.cells) == r.width && maybe.Known(unix) && r.cell(hostColumn) != ""
	if !isRow || (!maybe.Known(watts) && !isBlank) {
		r.BadRows++
		r.FirstBadLine = cmp.Or(r.FirstBadLine, number)
		return nil
	}
	return r.addRow(number, unix, watts)
}

func (r *packageReader) takeHeader(text string) (found bool) {
	for _, separator := range []string{",", ";", "\t"} {
		r.separator = separator
		r.split(strings.ToLower(text))
		columns := map[string]int{}
		for i, name := range slices.Backward(r.cells) {
			columns[strings.TrimSpace(name)] = i
		}

		lacks := func(name string) bool {
			_, has := columns[name]
			return !has
		}
		if !slices.ContainsFunc([]string{timeColumn, hostColumn, sensorColumn, wattsColumn}, lacks) {
			r.columns = columns
			r.width = len(r.cells)
			return true
		}
	}
	return false
}

// split parses each line on its own, so that a stray quote costs one row.
// Unlike a power log's, its quotes must be well formed, since here a garbled name would be taken for a node.
func (r *packageReader) split(text string) {
	if !strings.Contains(text, `"`) {
		r.cells = slices.AppendSeq(r.cells[:0], strings.SplitSeq(text, r.separator))
		return
	}

	quoted := csv.NewReader(strings.NewReader(text))
	quoted.Comma = rune(r.separator[0])
	r.cells, _ = quoted.Read() // what fails to parse has too few cells
}

// cell returns "" for a column that the file or the row lacks.
func (r *packageReader) cell(column string) string {
	if i, has := r.columns[column]; has && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// number returns NaN for a cell that holds none.
func (r *packageReader) number(column string) float64 {
	text := r.cell(column)
	if r.separator == ";" { // where a spreadsheet parts cells so, its decimal mark is a comma
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return maybe.Unknown
	}
	return value
}

func (r *packageReader) addRow(number int, unix, watts float64) error {
	host := r.cell(hostColumn)
	source := r.byHost[host]
	if source == nil {
		source = &Source{host: host, Label: host + " in " + r.label}
		r.byHost[host] = source
		r.Sources = append(r.Sources, source)
	}
	if sensor := r.sensor(); sensor.Part != nil {
		source.Add(sensor, unix, 0, watts)
	}

	if len(r.Sources) > maxNodes || len(source.sensors) > maxSensorsPerNode || len(r.named) > maxNodes {
		return fmt.Errorf("by line %d it has over %d nodes or names of sensors, or over %d sensors of one node",
			number, maxNodes, maxSensorsPerNode)
	}
	r.FirstUnix = min(maybe.Or(r.FirstUnix, unix), unix)
	r.LastUnix = maybe.Max(r.LastUnix, unix)
	return nil
}

// sensor returns what the current row's power_w measures.
func (r *packageReader) sensor() engine.HostSensor {
	name := r.cell(sensorColumn)
	sensor, known := r.named[name]
	if !known {
		sensor = engine.GraceSensorNamed(name)
		r.named[name] = sensor
	}
	if sensor.Place == "" {
		sensor.Place = r.cell(socketColumn)
	}

	_, isBySocket := r.columns[railColumn]
	switch source := strings.ToLower(r.cell(sourceColumn)); {
	case source == "dcgm" && (sensor.Part == nil || sensor.Part == engine.GraceSocket): // DCGM has no field for that
		sensor.Part = engine.GraceCoreRail
	case source == "acpi" && sensor.Part == nil && isBySocket:
		sensor.Part = engine.GraceSocket
	}
	return sensor
}
