package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// overview is what is printed for several runs: a line for each, and then their warnings.
type overview struct {
	// out is that of --out, or "".
	out string
	// lines has one for each run, and for each directory that failed.
	lines [][]string
	runs  []processedRun
}

// processedRun is what the lines below the table need of one.
type processedRun struct {
	id, name    string
	dir, folder string
	warnings    []string
	// disputedTags are the keys of the tags for which the run reports another value.
	disputedTags []string
}

func (o *overview) add(j job, s *schema.Summary) {
	folder := j.dir
	if o.out != "" {
		folder = filepath.Base(j.out)
	}

	best := bestPoint(s)
	name := markedName(s)
	o.lines = append(o.lines, []string{name, fmt.Sprint(len(s.Windows)), verdict(s), best.String(), limitOfRun(s, best), folder})

	o.runs = append(o.runs, processedRun{
		id:           s.RunID,
		name:         s.Name,
		dir:          j.dir,
		folder:       folder,
		warnings:     s.Warnings,
		disputedTags: disputedTags(s),
	})
}

func disputedTags(s *schema.Summary) (keys []string) {
	for key := range s.Tags {
		if _, differs := s.Settings["reported."+key]; differs {
			keys = append(keys, key)
		}
	}
	return keys
}

func (o *overview) addFailure(j job) {
	o.lines = append(o.lines, []string{j.name, "-", "NOT PROCESSED", "-", "-", "-"})
}

// warnings calls runs of one name, as of one recipe, by their folders.
func (o *overview) warnings() []string {
	withName := map[string]int{}
	for _, run := range o.runs {
		withName[run.name]++
	}

	var shared sharedWarnings
	for _, run := range o.runs {
		if withName[run.name] > 1 {
			shared.add(run.folder, run.warnings)
		} else {
			shared.add(run.name, run.warnings)
		}
	}
	return shared.lines()
}

func (o *overview) notes() (notes []string) {
	disputedIn := map[string][]string{} // by the tag's key
	for _, run := range o.runs {
		for _, key := range run.disputedTags {
			disputedIn[key] = append(disputedIn[key], run.folder)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(disputedIn)) {
		notes = append(notes, fmt.Sprintf("%s: the tag %s is not what the run itself reports, which is kept as reported.%[2]s",
			reason.ListNames(disputedIn[key]), key))
	}

	if copies := o.copies(); len(copies) > 0 {
		notes = append(notes, "some runs are copies, which share a run_id and so count twice in a join: "+reason.ListNames(copies))
	}
	return notes
}

func (o *overview) copies() (pairs []string) {
	firstWithID := map[string]string{}
	for _, run := range o.runs {
		if first, seen := firstWithID[run.id]; seen {
			pairs = append(pairs, run.dir+" of "+first)
		} else {
			firstWithID[run.id] = run.dir
		}
	}
	return pairs
}

// print does nothing unless a run was added.
func (o *overview) print(w io.Writer) error {
	if len(o.runs) == 0 {
		return nil
	}

	table := cli.NewTable(w)
	table.Row("RUN", "WINDOWS", "VERDICT", "BEST TOKENS/S", "LIMIT", "FOLDER")
	for _, line := range o.lines {
		table.Row(line...)
	}

	printList(table, "Warnings", o.warnings())
	printList(table, "Notes", o.notes())

	where := filepath.Join("FOLDER", schema.ProcessedDir)
	if o.out != "" {
		where = filepath.Join(o.out, "FOLDER")
	}
	table.Printf("\nEach run's tables and %s are in %s. For its findings here, process it alone.\n", schema.ReportFile, where)
	return table.Flush()
}
