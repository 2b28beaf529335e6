package dcgm

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"srtscope/internal/atomicfile"
	"srtscope/internal/lockfile"
	"srtscope/internal/openfile"
	"srtscope/schema"
)

// maxQueuedBytes is the room that samples have for a stalled disk: about 18 minutes of 100 GPUs.
const maxQueuedBytes = 10 << 20

// checkEvery paces the look at whether the package is still there.
const checkEvery = time.Second

// writer does a collector's I/O on a goroutine of its own.
type writer struct {
	dir      string
	manifest func() schema.Manifest
	warn     func(key, message string)

	lock    *lockfile.Lock
	samples *os.File
	size    int64 // of the whole rows

	mu     sync.Mutex
	queued []byte // whole rows

	added, changed, stop chan struct{}
	done                 chan struct{}
}

func startWriter(logDir string, manifest func() schema.Manifest, warn func(key, message string)) (*writer, error) {
	w := &writer{
		dir:      filepath.Join(logDir, schema.PowerDir),
		manifest: manifest,
		warn:     warn,
		added:    make(chan struct{}, 1),
		changed:  make(chan struct{}, 1),
		stop:     make(chan struct{}),
		done:     make(chan struct{}),
	}

	var err error
	w.samples, err = w.claim()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(w.append(csvHeader()), w.writeManifest(manifest())); err != nil {
		w.unlock()
		return nil, errors.Join(err, w.samples.Close())
	}
	go w.run()
	return w, nil
}

// claim takes the lock and creates samples.csv. Of two collectors that start together, the one that does has the package.
func (w *writer) claim() (*os.File, error) {
	if err := os.MkdirAll(filepath.Join(w.dir, schema.WindowsDir), 0o777); err != nil {
		return nil, err
	}
	if HasPackage(filepath.Dir(w.dir)) {
		return nil, ErrTaken
	}

	w.unlock() // of a package that was removed
	var err error
	w.lock, err = lockfile.Take(filepath.Join(w.dir, lockName))
	if err != nil {
		return nil, asTaken(err)
	}

	samples, err := os.OpenFile(filepath.Join(w.dir, schema.SamplesFile), os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if err != nil {
		w.unlock()
	}
	if errors.Is(err, os.ErrExist) {
		return nil, ErrTaken
	}
	return samples, err
}

func (w *writer) unlock() {
	if w.lock != nil {
		w.lock.Release()
		w.lock = nil
	}
}

func csvHeader() []byte { return csvText([][]string{schema.SamplesHeader(1)}) }

func csvText(rows [][]string) []byte {
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // a buffer takes all
	return text.Bytes()
}

func (w *writer) add(rows [][]string) {
	text := csvText(rows)
	w.mu.Lock()
	fits := len(w.queued)+len(text) <= maxQueuedBytes
	if fits {
		w.queued = append(w.queued, text...)
	}
	w.mu.Unlock()

	if !fits {
		w.warn("power queue", "power samples are being dropped: the disk has stalled")
	}
	notify(w.added)
}

func (w *writer) manifestChanged() { notify(w.changed) }

func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *writer) run() {
	defer close(w.done)
	check := time.NewTicker(checkEvery)
	defer check.Stop()

	for last := false; !last; {
		var err error
		select {
		case <-w.added:
			err = w.writeQueued()
		case <-check.C:
			err = w.restore()
		case <-w.stop:
			last = true
			err = errors.Join(w.restore(), w.writeQueued())
		case <-w.changed:
			if w.stillOurs() {
				err = w.writeManifest(w.manifest())
			}
		}
		if err != nil {
			w.warn("power write", "writing the power package: "+err.Error())
		}
	}
}

func (w *writer) writeQueued() error {
	w.mu.Lock()
	rows := w.queued
	w.queued = nil
	w.mu.Unlock()
	return w.append(rows)
}

// restore makes the package again if it was removed or moved, with the rows that the open file still has.
func (w *writer) restore() error {
	if w.stillOurs() {
		return nil
	}
	samples, err := w.claim()
	if errors.Is(err, ErrTaken) {
		return errors.New("another " + schema.SamplesFile + " has taken the place of this run's, and is left alone: power is not being stored")
	} else if err != nil {
		return err
	}
	w.warn("power removed", w.dir+" was removed or moved: the power package is written again")

	earlier := w.samples
	defer earlier.Close()
	w.samples = samples

	// Another node's removal, on NFS, takes the rows too.
	if _, err := io.CopyN(samples, io.NewSectionReader(earlier, 0, w.size), w.size); err != nil {
		w.warn("power lost", "the power samples from before the removal are lost: "+err.Error())
		w.size = 0
		if err := errors.Join(samples.Truncate(0), w.append(csvHeader())); err != nil {
			return err
		}
	}
	return w.writeManifest(w.manifest())
}

// append writes whole rows or none, so that a disk that was full for a while leaves a gap and no torn row.
func (w *writer) append(rows []byte) error {
	if _, err := w.samples.Write(rows); err != nil {
		return errors.Join(err, w.samples.Truncate(w.size))
	}
	w.size += int64(len(rows))
	return nil
}

func (w *writer) writeManifest(m schema.Manifest) error {
	return atomicfile.WriteJSON(filepath.Join(w.dir, schema.ManifestFile), w.dir, m)
}

// stillOurs reports whether power/ is still the folder that holds our samples.
func (w *writer) stillOurs() bool { return !openfile.LostItsName(w.samples) }

// close also reports whether the package is still ours to finish. unlock must follow.
func (w *writer) close() (ours bool, err error) {
	close(w.stop)
	<-w.done
	return w.stillOurs(), w.samples.Close()
}
