// Package smi reads the CSV log of `nvidia-smi --query-gpu`.
package smi

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/internal/engine"
	"srtscope/schema"
)

const (
	host    = "the log"
	maxLine = 1 << 20
)

// Log is the readings of a log.
type Log struct {
	Devices []*audit.Device // by index
	Dropped int             // rows without power, repeated, or without a line end
	Faults  []schema.Detail

	name     string
	zone     *time.Location
	wanted   []int
	byIndex  map[int]*audit.Device
	rows     map[int]int32 // by GPU, dropped ones too
	header   []string
	columns  struct{ time, index, power int }
	reported map[string]bool
}

// Read reads the log at path, whose times are in zone. It keeps the wanted GPUs, or all if there are none.
func Read(path string, wanted []int, zone *time.Location) (*Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parse(path, schema.TextReader(file), wanted, zone)
}

func parse(name string, text io.Reader, wanted []int, zone *time.Location) (*Log, error) {
	l := &Log{name: name, zone: zone, wanted: wanted, byIndex: map[int]*audit.Device{}, rows: map[int]int32{}, reported: map[string]bool{}}
	reader := bufio.NewReaderSize(text, maxLine)
	for number, last := 1, false; !last; number++ {
		line, err := reader.ReadSlice('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return nil, fmt.Errorf("%s:%d: %w: expected nvidia-smi's CSV, a row a line", name, number, err)
		}
		if bytes.ContainsRune(bytes.TrimSpace(line), '\r') {
			return nil, fmt.Errorf("%s:%d: a line ends in a carriage return alone: save the file with LF or CRLF line ends", name, number)
		}
		switch cells := split(string(line)); {
		case cmp.Or(cells...) == "" || l.takeHeader(cells) || l.header == nil: // what comes before the header is a title
		case last: // "5" may be the start of "512.3 W"
			l.Dropped++
		default:
			l.addRow(number, cells)
		}
	}
	if l.header == nil {
		return nil, fmt.Errorf("%s has no header with the columns timestamp, index and power.draw, separated by commas: "+
			"log with nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -l 1", name)
	}
	l.finish()
	return l, nil
}

func split(line string) []string {
	cells := strings.Split(line, ",")
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.TrimLeadingSpace, reader.LazyQuotes = true, true
		if quoted, err := reader.Read(); err == nil {
			cells = quoted
		}
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// takeHeader reports whether cells are a header. A log that was appended to has several.
func (l *Log) takeHeader(cells []string) bool {
	find := func(names ...string) int {
		for _, name := range names {
			if i := slices.IndexFunc(cells, func(cell string) bool {
				bare, _, _ := strings.Cut(cell, "[")
				return strings.EqualFold(strings.TrimSpace(bare), name)
			}); i >= 0 {
				return i
			}
		}
		return -1
	}
	timestamp, index, power := find("timestamp"), find("index"), find("power.draw", "power.draw.average", "power.draw.instant")
	if min(timestamp, index, power) < 0 {
		return false
	}
	l.header, l.columns.time, l.columns.index, l.columns.power = cells, timestamp, index, power
	return true
}

// fault keeps the first case of each code.
func (l *Log) fault(code, format string, args ...any) {
	if !l.reported[code] {
		l.reported[code], l.Faults = true, append(l.Faults, schema.Detail{Code: code, Message: fmt.Sprintf(format, args...)})
	}
}

func (l *Log) addRow(number int, cells []string) {
	malformed := func(expected, cell string) {
		l.fault(schema.SamplesMalformed, "%s:%d: expected %s, not %.60q: use the log as nvidia-smi wrote it", l.name, number, expected, cell)
	}
	if len(cells) < len(l.header) || cmp.Or(cells[len(l.header):]...) != "" {
		malformed(fmt.Sprintf("%d cells", len(l.header)), strings.Join(cells, ", "))
		return
	}
	index, err := strconv.Atoi(cells[l.columns.index])
	if err != nil || index < 0 {
		malformed("a GPU index", cells[l.columns.index])
		return
	}
	if len(l.wanted) > 0 && !slices.Contains(l.wanted, index) {
		return
	}
	d, power := l.device(index), cells[l.columns.power]
	l.rows[index]++
	at, isTime := schema.ParseTime(cells[l.columns.time], l.zone)
	watts, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(power, "W")), 64)
	switch {
	case !isTime:
		malformed("a time such as 2026/01/02 03:04:05.165", cells[l.columns.time])
	case power == "" || power == "N/A" || strings.HasPrefix(power, "["): // [N/A], [Unknown Error]
		l.Dropped++
	case err != nil || !engine.IsReading(engine.GPUPower, watts):
		malformed("watts such as 76.10 W", power)
	default:
		l.addReading(number, d, audit.Reading{Unix: schema.Unix(at.UnixNano()), Watts: watts, Seq: l.rows[index]})
	}
}

func (l *Log) addReading(number int, d *audit.Device, r audit.Reading) {
	switch n := len(d.Readings); {
	case n == 0 || r.Unix > d.Readings[n-1].Unix:
		d.Readings = append(d.Readings, r)
	case r.Unix == d.Readings[n-1].Unix:
		l.rows[d.Index]--
		l.Dropped++
	default:
		l.fault(schema.TimestampNonMonotonic, "%s:%d: the time of GPU %d goes back by %.3f s: the clock stepped, summer time ended, or the rows were sorted",
			l.name, number, d.Index, d.Readings[n-1].Unix-r.Unix)
	}
}

func (l *Log) device(index int) *audit.Device {
	if l.byIndex[index] == nil {
		l.byIndex[index] = &audit.Device{Host: host, Index: index}
	}
	return l.byIndex[index]
}

func (l *Log) finish() {
	for _, index := range l.wanted {
		l.device(index)
	}
	for _, index := range slices.Sorted(maps.Keys(l.byIndex)) {
		if l.Devices = append(l.Devices, l.byIndex[index]); len(l.byIndex[index].Readings) == 0 {
			l.fault(schema.ExpectedDeviceMissing, "%s has no power reading of GPU %d: name the GPUs that the run used with --gpus", l.name, index)
		}
	}
	if len(l.Devices) == 0 {
		l.fault(schema.ExpectedDeviceMissing, "%s has no rows below its header", l.name)
	}
}
