// Package smi reads the CSV log of `nvidia-smi --query-gpu`.
package smi

import (
	"bufio"
	"bytes"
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
	"srtscope/internal/reason"
	"srtscope/schema"
)

const (
	// host stands in messages where a package has its node's name.
	host    = "the log"
	maxLine = 1 << 20
)

// Log is the readings of a log.
type Log struct {
	Devices []*audit.Device // by index
	Dropped int             // rows without power, repeated, or without a line end
	Faults  []schema.Detail // the first case of each code
}

// parser builds a Log, line by line.
type parser struct {
	Log
	path   string
	zone   *time.Location
	wanted []int

	line    int
	header  *header // the latest: a log that was appended to has several
	devices map[int]*audit.Device
	ticks   map[int]int32 // the rows of each GPU, with those that have no power
}

// Read reads the log at path, whose times are in zone. It keeps the wanted GPUs, or all if there are none.
func Read(path string, wanted []int, zone *time.Location) (*Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	p := &parser{path: path, zone: zone, wanted: wanted, devices: map[int]*audit.Device{}, ticks: map[int]int32{}}
	if err := p.readLines(schema.TextReader(file)); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, p.line, err)
	}
	if p.header == nil {
		return nil, fmt.Errorf("%s has no header with the columns timestamp, index and power.draw, separated by commas: "+
			"log with nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -l 1", path)
	}

	p.listDevices()
	return &p.Log, nil
}

func (p *parser) readLines(text io.Reader) error {
	reader := bufio.NewReaderSize(text, maxLine)
	for {
		p.line++
		line, err := reader.ReadSlice('\n')
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return fmt.Errorf("%w: expected nvidia-smi's CSV, a row a line", err)
		}
		if bytes.ContainsRune(bytes.TrimSpace(line), '\r') {
			return errors.New("a line ends in a carriage return alone: save the file with LF or CRLF line ends")
		}

		p.addLine(splitCells(string(line)), last)
		if last {
			return nil
		}
	}
}

func (p *parser) addLine(cells []string, withoutEnd bool) {
	if h := parseHeader(cells); h != nil {
		p.header = h
		return
	}

	switch {
	case allEmpty(cells):
	case p.header == nil: // a title
	case withoutEnd: // "5" may be the start of "512.3 W"
		p.Dropped++
	default:
		p.addRow(cells)
	}
}

func (p *parser) addRow(cells []string) {
	h := p.header
	if len(cells) < h.cells || !allEmpty(cells[h.cells:]) {
		p.malformed(fmt.Sprintf("%d cells", h.cells), strings.Join(cells, ", "))
		return
	}
	index, err := strconv.Atoi(cells[h.index])
	if err != nil || index < 0 {
		p.malformed("a GPU index", cells[h.index])
		return
	}
	if len(p.wanted) > 0 && !slices.Contains(p.wanted, index) {
		return
	}

	device := p.device(index)
	p.ticks[index]++

	at, isTime := schema.ParseTime(cells[h.time], p.zone)
	power := cells[h.power]
	watts, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(power, "W")), 64)
	switch {
	case !isTime:
		p.malformed("a time such as 2026/01/02 03:04:05.165", cells[h.time])
	case power == "" || power == "N/A" || strings.HasPrefix(power, "["): // [N/A], [Unknown Error]
		p.Dropped++
	case err != nil || !engine.IsReading(engine.GPUPower, watts):
		p.malformed("watts such as 76.10 W", power)
	default:
		p.addReading(device, audit.Reading{Unix: schema.Unix(at.UnixNano()), Watts: watts, Seq: p.ticks[index]})
	}
}

func (p *parser) addReading(device *audit.Device, reading audit.Reading) {
	count := len(device.Readings)
	switch {
	case count == 0 || reading.Unix > device.Readings[count-1].Unix:
		device.Readings = append(device.Readings, reading)
	case reading.Unix == device.Readings[count-1].Unix:
		p.ticks[device.Index]--
		p.Dropped++
	default:
		backS := device.Readings[count-1].Unix - reading.Unix
		p.fault(reason.LogTimeGoesBack,
			"%s:%d: the time of GPU %d goes back by %.3f s: the clock stepped, summer time ended, or the rows were sorted",
			p.path, p.line, device.Index, backS)
	}
}

func (p *parser) device(index int) *audit.Device {
	if p.devices[index] == nil {
		p.devices[index] = &audit.Device{Host: host, Index: index}
	}
	return p.devices[index]
}

func (p *parser) listDevices() {
	for _, index := range p.wanted {
		p.device(index)
	}

	for _, index := range slices.Sorted(maps.Keys(p.devices)) {
		device := p.devices[index]
		p.Devices = append(p.Devices, device)
		if len(device.Readings) == 0 {
			p.fault(reason.LogDeviceMissing, "%s has no power reading of GPU %d", p.path, index)
		}
	}
	if len(p.Devices) == 0 {
		p.fault(reason.DeviceMissing, "%s has no rows below its header", p.path)
	}
}

func (p *parser) malformed(expected, found string) {
	p.fault(reason.LogRowMalformed, "%s:%d: expected %s, not %.60q", p.path, p.line, expected, found)
}

func (p *parser) fault(why *reason.Reason, format string, args ...any) {
	reported := slices.ContainsFunc(p.Faults, func(d schema.Detail) bool { return d.Code == why.Code })
	if !reported {
		p.Faults = append(p.Faults, why.Detailf(format, args...))
	}
}
