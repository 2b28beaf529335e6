package dcgm

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"

	"srtscope/internal/atomicfile"
	"srtscope/schema"
)

// queuedAnswers is the room that samples have for a stalled disk: ten minutes of 100 nodes.
const queuedAnswers = 60_000

// writer does a collector's I/O on a goroutine of its own.
type writer struct {
	dir      string
	samples  *os.File
	identity os.FileInfo
	size     int64 // of the whole rows
	warn     func(key, message string)

	rows    chan *[][]string
	changed chan struct{}
	done    chan struct{}
}

func startWriter(logDir string, manifest func() schema.Manifest, warn func(key, message string)) (*writer, error) {
	w := &writer{
		dir: filepath.Join(logDir, schema.PowerDir), warn: warn,
		rows: make(chan *[][]string, queuedAnswers), changed: make(chan struct{}, 1), done: make(chan struct{}),
	}
	err := os.MkdirAll(filepath.Join(w.dir, schema.WindowsDir), 0o777)
	if err != nil {
		return nil, err
	}
	// Of two collectors that start together, the one that creates this file has the package.
	w.samples, err = os.OpenFile(filepath.Join(w.dir, schema.SamplesFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if errors.Is(err, os.ErrExist) {
		return nil, ErrTaken
	} else if err != nil {
		return nil, err
	}
	w.identity, err = w.samples.Stat()
	if err := errors.Join(err, w.append([][]string{schema.SamplesHeader(1)}), w.writeManifest(manifest())); err != nil {
		return nil, errors.Join(err, w.samples.Close())
	}
	go w.run(manifest)
	return w, nil
}

func (w *writer) add(rows [][]string) {
	select {
	case w.rows <- &rows:
	default:
		w.warn("power queue", "power samples are being dropped: the disk has stalled")
	}
}

func (w *writer) manifestChanged() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *writer) run(manifest func() schema.Manifest) {
	defer close(w.done)
	for {
		var err error
		select {
		case rows, open := <-w.rows:
			if !open {
				return
			}
			err = w.append(*rows)
		case <-w.changed:
			if w.stillOurs() {
				err = w.writeManifest(manifest())
			}
		}
		if err != nil {
			w.warn("power write", "writing the power package: "+err.Error())
		}
	}
}

// append writes whole rows or none, so that a disk that was full for a while leaves a gap and no torn row.
func (w *writer) append(rows [][]string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	if _, err := w.samples.Write(text.Bytes()); err != nil {
		return errors.Join(err, w.samples.Truncate(w.size))
	}
	w.size += int64(text.Len())
	return nil
}

func (w *writer) writeManifest(m schema.Manifest) error {
	return atomicfile.WriteJSON(filepath.Join(w.dir, schema.ManifestFile), w.dir, m)
}

// stillOurs reports whether power/ is still the folder that holds our samples.
func (w *writer) stillOurs() bool {
	there, err := os.Stat(w.samples.Name())
	return err == nil && os.SameFile(there, w.identity)
}

func (w *writer) close() error {
	close(w.rows)
	<-w.done
	return w.samples.Close()
}
