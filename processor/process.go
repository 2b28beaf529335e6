// Package processor turns a log directory into tables, verdicts and a report.
// It never changes its input.
package processor

import (
	"cmp"
	"context"
	"path/filepath"

	"srtscope/internal/buildinfo"
	"srtscope/internal/cli"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/tables"
	"srtscope/processor/internal/tally"
	"srtscope/schema"
)

// Input names a log directory and says how to read it.
type Input struct {
	Dir       string
	MaxSeries int                     // 0 for 5 million
	MaxLine   int                     // bytes; 0 for 160 MiB
	Progress  func(done, total int64) // bytes; may be nil
}

// Process writes the tables and summary.json into the directory out. If it
// fails, what was there before stays.
func Process(ctx context.Context, in Input, out string) (*schema.Summary, error) {
	dir, err := capture.Open(in.Dir)
	if err != nil {
		return nil, err
	}
	if dir.RunID == "" {
		return nil, dir.WhyEmpty()
	}
	output, err := tables.NewOutput(out, dir.RunID)
	if err != nil {
		return nil, err
	}
	defer output.Discard()
	summary := &schema.Summary{
		Version: schema.TablesVersion, Format: schema.SummaryFormat, Program: buildinfo.Program("srt-process"),
		RunID: dir.RunID, Name: filepath.Base(in.Dir), Warnings: append([]string{}, dir.Warnings...),
	}
	reader := dir.NewReader(capture.Options{MaxSeries: in.MaxSeries, MaxLine: in.MaxLine, Progress: in.Progress})
	counts := tally.New(reader, dir.Planned())
	samples, err := tables.NewSamples(output, reader)
	if err != nil {
		return nil, err
	}
	defer samples.Abort()
	scrapes, err := tables.NewTable[schema.ScrapeRow](output, schema.ScrapesTable)
	if err != nil {
		return nil, err
	}
	err = reader.Scan(ctx, func(s *capture.Scrape) error {
		counts.Add(s)
		return cmp.Or(samples.Add(s, schema.InWindow{}), scrapes.Add(tables.ScrapeRow(dir.RunID, s, schema.InWindow{})))
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(samples.Close(), scrapes.Close(), tables.Write(output, schema.SeriesTable, tables.SeriesRows(dir.RunID, reader.Series))); err != nil {
		return nil, err
	}
	counts.Fill(summary)
	w, err := output.Create(schema.SummaryFile)
	if err != nil {
		return nil, err
	}
	if err := cli.PrintJSON(w, summary); err != nil {
		return nil, err
	}
	return summary, output.Commit()
}
