package processor

import (
	"cmp"
	"context"
	"time"

	"srtscope/internal/window"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/processor/internal/results"
	"srtscope/schema"
)

// SMILog names the power log of one node, and the result of the run that it covers.
type SMILog struct {
	CSV, Result string
	GPUs        []int          // by default all that the log has
	Zone        *time.Location // of times without one; by default the local one

	// GPUNames adds to GPUs. It and Columns are as GPUs and Columns of PowerLogs.
	GPUNames []string
	Columns  string
}

// smiNode stands in messages where a package has its node's name.
const smiNode = "the log"

// PowerFromSMI judges such a log by the rules of a power package.
func PowerFromSMI(in SMILog) (*schema.PowerReport, error) {
	opts, err := PowerLogs{GPUs: in.GPUNames, Columns: in.Columns}.options()
	if err != nil {
		return nil, err
	}
	for _, index := range in.GPUs {
		opts.Named = append(opts.Named, powerlog.IndexName(index))
	}
	opts.Zone = cmp.Or(in.Zone, time.Local)

	w, err := results.LastWindowIn(in.Result, opts.Zone)
	if err != nil {
		return nil, err
	}
	windows := []*window.Window{w}

	log, err := readPowerLog(context.Background(), []powerlog.File{{Path: in.CSV, Node: smiNode}}, opts, windows)
	if err != nil {
		return nil, err
	}

	log.gatherStats(window.NewIndex(windows))
	log.choiceOf[w] = log.addChoice(schema.Plan{})
	log.notes = log.Guesses
	return log.report(windows, listedWindows(windows, nil, log.meters(nil))), nil
}
