package tables

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"srtscope/internal/openfile"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Names are the files of a processed directory.
var Names = []string{
	schema.SummaryFile, schema.ReportFile, run.EvidenceFile,
	schema.SamplesTable, schema.SeriesTable, schema.ScrapesTable, schema.PowerTable, schema.SignalsTable, schema.WorkersTable,
	schema.WindowsTable, schema.FiguresTable, schema.GPUsTable, schema.RequestsTable, schema.StatsTable, schema.RunsTable,
}

// How our documents start, in every release.
var (
	jsonStart = regexp.MustCompile(`^\{\s*"schema_version":\s*\d+,\s*"format":\s*"srtscope\.(summary|evidence)",\s*"program":`)
	htmlStart = regexp.MustCompile(`^<!doctype html>\s*<html lang="en">\s*<head>\s*` +
		`<meta charset="utf-8">\s*<meta name="generator" content="srtscope">`)
)

// IsOurs reports whether path has one of the Names, and leads to a file that srt-process wrote.
func IsOurs(path string) bool {
	if !slices.Contains(Names, filepath.Base(path)) {
		return false
	}

	file, size, err := openfile.Regular(path)
	if err != nil {
		return false
	}
	defer file.Close()

	switch filepath.Ext(path) {
	case ".parquet":
		return isOurTable(file, size)
	case ".html":
		return IsOurPage(file)
	}
	return startsWith(file, jsonStart)
}

// IsOurPage reports whether a file starts as our reports do.
func IsOurPage(file io.Reader) bool { return startsWith(file, htmlStart) }

func startsWith(file io.Reader, start *regexp.Regexp) bool {
	head, err := io.ReadAll(io.LimitReader(file, 512))
	return err == nil && start.Match(head)
}

// isOurTable asks for the writer too, since pyarrow copies our metadata into what a user derives from a table.
func isOurTable(file io.ReaderAt, size int64) bool {
	table, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return false
	}
	_, hasVersion := table.Lookup(schema.TablesVersionKey)
	return hasVersion && strings.HasPrefix(table.Metadata().CreatedBy, "github.com/parquet-go/parquet-go")
}

// CheckReplaceable refuses a directory in which a user's file has one of the Names.
func CheckReplaceable(dir string) error {
	for _, name := range Names {
		// filepath.Join would take link/.. for nothing.
		if err := checkOurs(strings.TrimSuffix(dir, "/") + "/" + name); err != nil {
			return err
		}
	}
	return nil
}

// checkOurs passes if nothing has the name. A link to a file of ours passes too: only the link is replaced.
func checkOurs(path string) error {
	if _, err := os.Lstat(path); err != nil || IsOurs(path) {
		return nil
	}
	return notOursError(path)
}

func notOursError(path string) error {
	return fmt.Errorf("%s was not written by srt-process, and would be lost: move it, or use another --out", path)
}
