package audit

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// samples is samples.csv, without its malformed and repeated rows.
type samples struct {
	devices    map[deviceKey]*Device
	rows       int64
	maxSeq     int64
	digest     string // "" if the file could not be read
	faults     []schema.Detail
	versionErr error
}

func (s *samples) sorted() []*Device {
	return slices.SortedFunc(maps.Values(s.devices), func(a, b *Device) int { return a.key().compare(b.key()) })
}

// readSamples reads the file of the package in dir. Unless it is final, a last
// row without a line end may be half a number, and is left out.
func readSamples(dir string, final bool) samples {
	s := samples{devices: map[deviceKey]*Device{}, maxSeq: -1}
	path := filepath.Join(dir, schema.SamplesFile)
	file, err := openRegular(path)
	if err != nil {
		s.faults = append(s.faults, reason.SamplesMissing.Detailf("%v", err))
		return s
	}
	defer file.Close()

	hash := sha256.New()
	source := io.TeeReader(file, hash)
	err = s.parse(path, bufio.NewReaderSize(source, 64<<10), final)
	_, restErr := io.Copy(io.Discard, source) // the digest is of the whole file, however far it was parsed
	if err := errors.Join(err, restErr); err != nil {
		s.faults = append(s.faults, reason.SamplesMissing.Detailf("reading %s: %v", schema.SamplesFile, err))
	}
	s.digest = hex.EncodeToString(hash.Sum(nil))

	for _, d := range s.sorted() {
		s.faults = append(s.faults, d.settle()...)
		s.rows += int64(len(d.Readings))
	}
	return s
}

func (s *samples) parse(path string, reader *bufio.Reader, final bool) error {
	header, _, err := readLine(reader)
	if err != nil {
		return err
	}
	version := headerVersion(splitRow(nil, header))
	if version == 0 {
		s.refuseHeader(path, header, reader)
		return nil
	}

	var malformed, firstMalformed int
	var cells []string
	for number := 2; ; number++ {
		line, ended, err := readLine(reader)
		if err != nil {
			return err
		}
		if !ended && (line == "" || !final) {
			break
		}

		cells = splitRow(cells[:0], line)
		if !s.add(cells, version) {
			malformed++
			firstMalformed = cmp.Or(firstMalformed, number)
		}
	}

	if malformed > 0 {
		s.faults = append(s.faults, reason.SamplesMalformed.Detailf(
			"%s of %s %s on line %d: the file was cut or edited", reason.HowMany(malformed, "row"), schema.SamplesFile,
			reason.OneOrMany(malformed, "is not a reading,", "are not a reading, the first"), firstMalformed))
	}
	return nil
}

// readLine returns a line with its end, which the last of a file may lack. One longer than the buffer is no reading: it becomes blank.
func readLine(reader *bufio.Reader) (line string, ended bool, err error) {
	text, err := reader.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
		text = []byte("\n")
	}

	if errors.Is(err, io.EOF) {
		return string(text), false, nil
	}
	return string(text), true, err
}

// splitRow parses each line on its own, so that a stray quote costs one row.
func splitRow(cells []string, line string) []string {
	line = strings.TrimRight(line, "\r\n")
	if !strings.Contains(line, `"`) {
		return slices.AppendSeq(cells, strings.SplitSeq(line, ","))
	}
	quoted, _ := csv.NewReader(strings.NewReader(line)).Read() // what fails to parse has too few cells
	return quoted
}

func headerVersion(cells []string) int {
	for version := 1; schema.SamplesHeader(version) != nil; version++ {
		if slices.Equal(cells, schema.SamplesHeader(version)) {
			return version
		}
	}
	return 0
}

func (s *samples) refuseHeader(path, header string, reader *bufio.Reader) {
	const newest = 3
	row, _, _ := readLine(reader) // only to name a newer version
	first, _, _ := strings.Cut(row, ",")
	if version, err := strconv.Atoi(first); err == nil {
		s.versionErr = schema.CheckVersion(path, version, newest)
	}
	s.faults = append(s.faults, reason.SamplesHeaderMismatch.Detailf("the header of %s is %.120q, not %s",
		schema.SamplesFile, strings.TrimSpace(header), strings.Join(schema.SamplesHeader(1), ",")))
}

// The places of a row's cells, as in schema.SamplesHeader. Later versions add optional quantities.
const (
	versionCell = iota
	timeCell
	seqCell
	hostCell
	indexCell
	uuidCell
	powerCell
	firstOptionalCell
)

// add reports whether cells are a reading.
func (s *samples) add(cells []string, version int) bool {
	if len(cells) != len(schema.SamplesHeader(version)) || cells[versionCell] != strconv.Itoa(version) {
		return false
	}
	if cells[hostCell] == "" || cells[uuidCell] == "" {
		return false
	}

	unix, unixOK := parseQuantity(cells[timeCell])
	seq, seqErr := strconv.ParseUint(cells[seqCell], 10, 31)
	index, indexErr := strconv.ParseUint(cells[indexCell], 10, 31)
	watts, wattsOK := parseQuantity(cells[powerCell])
	badExtra := slices.ContainsFunc(cells[firstOptionalCell:], func(cell string) bool {
		_, ok := parseQuantity(cell)
		return cell != "" && !ok
	})
	if !unixOK || seqErr != nil || indexErr != nil || !wattsOK || badExtra {
		return false
	}

	key := deviceKey{cells[hostCell], int(index)}
	if s.devices[key] == nil {
		s.devices[key] = &Device{Host: key.host, Index: key.index}
	}
	s.devices[key].add(Reading{Unix: unix, Watts: watts, Seq: int32(seq)}, cells[uuidCell])
	s.maxSeq = max(s.maxSeq, int64(seq))
	return true
}

func parseQuantity(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && value >= 0 && !math.IsInf(value, 0)
}
