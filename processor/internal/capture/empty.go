package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"srtscope/schema"
)

// WhyEmpty explains why the directory has no raw record.
func (d *Dir) WhyEmpty() error {
	for _, s := range d.segments {
		if s.Stream == schema.StreamErrors && s.firstID != "" {
			return d.noScrapeWorked(s)
		}
	}
	for _, s := range d.segments {
		if s.size > 0 {
			return fmt.Errorf("%s holds no whole record: expected UTF-8 text with one JSON object a line, "+
				"each with timestamp_ns, endpoint_url and text, and compressed only if its name ends in .zst or .gz", s.path)
		}
	}
	if len(d.segments) > 0 {
		return fmt.Errorf("%s is empty: the sidecar stored no scrape; its log says why", d.segments[0].path)
	}
	if _, err := os.Stat(filepath.Join(d.Path, schema.SamplesTable)); err == nil {
		return fmt.Errorf("%s is the output of srt-process: give the log directory that it came from", d.Path)
	}
	return fmt.Errorf("%s has no capture: found neither raw_prometheus.jsonl nor power/manifest.json; "+
		"give the --log-dir of srt-capture run, or name a client's results with --result", d.Path)
}

func (d *Dir) noScrapeWorked(s segment) error {
	lines, err := openLines(s, nil)
	if err != nil {
		return err
	}
	defer lines.close()
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s changed while it was read", s.path)
		} else if err != nil {
			return err
		}
		if record, ok := decodeRecord(line); ok {
			return fmt.Errorf("the capture in %s is empty, because every scrape failed; the first in %s: %q: %q",
				d.Path, s.Name(), record.EndpointURL, record.Error)
		}
	}
}
