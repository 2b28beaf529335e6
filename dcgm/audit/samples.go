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
	"os"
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
	return slices.SortedFunc(maps.Values(s.devices), func(a, b *Device) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Index, b.Index))
	})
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
	if _, copyErr := io.Copy(io.Discard, source); err != nil || copyErr != nil {
		s.faults = append(s.faults, reason.SamplesMissing.Detailf("reading %s: %v", schema.SamplesFile, errors.Join(err, copyErr)))
	}
	s.digest = hex.EncodeToString(hash.Sum(nil))
	for _, d := range s.sorted() {
		s.faults = append(s.faults, d.settle()...)
		s.rows += int64(len(d.Readings))
	}
	return s
}

func (s *samples) parse(path string, reader *bufio.Reader, final bool) error {
	version, malformed, firstMalformed := 0, 0, 0
	var cells []string
	for number := 1; ; number++ {
		line, err := readLine(reader)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if number > 1 && err != nil && (line == "" || !final) {
			break
		}
		cells = splitRow(cells[:0], strings.TrimRight(line, "\r\n"))
		if number == 1 {
			if version = headerVersion(cells); version == 0 {
				s.refuseHeader(path, line, reader)
				return nil
			}
		} else if !s.add(cells, version) {
			malformed, firstMalformed = malformed+1, cmp.Or(firstMalformed, number)
		}
	}
	if malformed > 0 {
		s.faults = append(s.faults, reason.SamplesMalformed.Detailf(
			"%d rows of %s are not a reading, the first on line %d: the file was cut or edited", malformed, schema.SamplesFile, firstMalformed))
	}
	return nil
}

// readLine returns a line with its end. One longer than the buffer is no reading: it becomes blank.
func readLine(reader *bufio.Reader) (string, error) {
	line, err := reader.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
		line = []byte("\n")
	}
	return string(line), err
}

// splitRow parses each line on its own, so that a stray quote costs one row.
func splitRow(cells []string, line string) []string {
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
	row, _ := readLine(reader) // only to name a newer version
	first, _, _ := strings.Cut(row, ",")
	if version, err := strconv.Atoi(first); err == nil {
		s.versionErr = schema.CheckVersion(path, version, newest)
	}
	s.faults = append(s.faults, reason.SamplesHeaderMismatch.Detailf("the header of %s is %.120q, not %s",
		schema.SamplesFile, strings.TrimSpace(header), strings.Join(schema.SamplesHeader(1), ",")))
}

// add reports whether cells are a reading.
func (s *samples) add(cells []string, version int) bool {
	if len(cells) != len(schema.SamplesHeader(version)) || cells[0] != strconv.Itoa(version) || cells[3] == "" || cells[5] == "" {
		return false
	}
	unix, unixOK := parseQuantity(cells[1])
	seq, seqErr := strconv.ParseUint(cells[2], 10, 31)
	index, indexErr := strconv.ParseUint(cells[4], 10, 31)
	watts, wattsOK := parseQuantity(cells[6])
	badExtra := slices.ContainsFunc(cells[7:], func(cell string) bool {
		_, ok := parseQuantity(cell)
		return cell != "" && !ok
	})
	if !unixOK || seqErr != nil || indexErr != nil || !wattsOK || badExtra {
		return false
	}
	key := deviceKey{cells[3], int(index)}
	if s.devices[key] == nil {
		s.devices[key] = &Device{Host: key.host, Index: key.index}
	}
	s.devices[key].add(Reading{Unix: unix, Watts: watts, Seq: int32(seq)}, cells[5])
	s.maxSeq = max(s.maxSeq, int64(seq))
	return true
}

func parseQuantity(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && value >= 0 && !math.IsInf(value, 0)
}

// openRegular refuses what could block a read, such as a FIFO.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	}
	return os.Open(path)
}
