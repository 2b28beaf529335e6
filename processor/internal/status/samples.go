package status

import (
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"srtscope/internal/engine"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

const (
	// sampleRounds is how many rows of one GPU end the reading. At one a second, they span all that are fresh.
	sampleRounds = 32
	maxGPUs      = 100_000
)

// readSamples takes the last reading of each GPU from the end of samples.csv.
func (l *look) readSamples() {
	err := l.readFile(l.powerPath(schema.SamplesFile), func(content *io.SectionReader) error {
		return l.readRows(capture.NewTail(content, "", ""))
	})
	if err != nil && len(l.power.readings) == 0 && !errors.Is(err, fs.ErrNotExist) {
		l.warnf("the end of power/%s cannot be read: %v", schema.SamplesFile, err)
	}
}

func (l *look) readRows(tail *capture.Tail) error {
	rows := map[gpuKey]int{}
	for malformed := 0; malformed <= maxCorruptLines; {
		line, whole, err := tail.Previous()
		if err != nil {
			return err
		}

		gpu, r, ok := parseRow(string(line))
		if !ok || !whole { // the first digits of a number are a number too
			malformed++
			continue
		}
		malformed = 0

		r.ns = l.settled(r.ns)
		if rows[gpu] == 0 {
			l.power.add(gpu, r)
		}
		rows[gpu]++
		if rows[gpu] > sampleRounds || len(rows) > maxGPUs {
			return nil
		}
	}
	return capture.ErrJunk
}

// parseRow needs no header, since a row names its version.
func parseRow(line string) (gpu gpuKey, r reading, ok bool) {
	const versionCell, timeCell, hostCell, indexCell, powerCell = 0, 1, 3, 4, 6

	cells := strings.Split(line, ",")
	if strings.Contains(line, `"`) {
		cells, _ = csv.NewReader(strings.NewReader(line)).Read() // what fails to parse has too few cells
	}
	if len(cells) <= powerCell {
		return gpu, r, false
	}

	version, versionErr := strconv.Atoi(cells[versionCell])
	unix, timeErr := strconv.ParseFloat(cells[timeCell], 64)
	index, indexErr := strconv.Atoi(cells[indexCell])
	watts, powerErr := strconv.ParseFloat(cells[powerCell], 64)
	if errors.Join(versionErr, timeErr, indexErr, powerErr) != nil || len(cells) != len(schema.SamplesHeader(version)) {
		return gpu, r, false
	}

	r = reading{ns: schema.Nanoseconds(unix), watts: watts}
	return gpuKey{cells[hostCell], index}, r, r.ns > 0 && engine.IsReading(engine.GPUPower, watts)
}
