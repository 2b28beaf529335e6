package main

import (
	"io"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/outfile"
	"srtscope/processor"
	"srtscope/schema"
)

type reportOptions struct {
	bestOptions
	output string
}

func reportCommand() *cobra.Command {
	var opts reportOptions
	cmd := &cobra.Command{
		Use:   "report RUN... -o FILE [flags]",
		Short: "Write one HTML page about several runs: the choice, the curves and the changes",
		Long: `Write one HTML page about several runs, which opens offline. It shows the choice that 'best' makes
and how sure that is, each configuration's curves, and its changes against the first. Its reader
can move the limit on latency. The report of a single run is written by 'srt-process DIR'.

It prints the choice, or with --json or --markdown all that 'best' prints. Unlike 'best', it exits
0 even if no point qualifies.

` + runsHelp,
		Example: `  # Show the team which of two configurations to choose under a limit on latency
  srt-process report 'tp4=runs/tp4-*' 'tp8=runs/tp8-*' --slo 'ttft_p99<1s' -o campaign.html

  # Rank all the runs in a folder by cost
  srt-process report campaign/* --by cost --gpu-hour 2.5 --kwh 0.12 -o campaign.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.run,
	}

	cmd.Flags().StringVarP(&opts.output, "output", "o", "", "write the page to `FILE`, or with - to standard output (required)")
	opts.addTo(cmd)
	return cmd
}

func (o *reportOptions) run(cmd *cobra.Command, args []string) error {
	if o.output == "" {
		return cli.Usagef("name the page's file, as in -o campaign.html")
	}
	if err := checkNoSegment(o.output); err != nil {
		return err
	}
	configs, err := parseConfigurations(args)
	if err != nil {
		return err
	}

	var ranking *schema.Ranking
	file := outfile.File{
		Path:      o.output,
		Stdout:    cmd.OutOrStdout(),
		Check:     checkConfigurations(configs),
		Kind:      "report",
		IsEarlier: processor.IsReport,
	}
	write := func(w io.Writer) (err error) {
		ranking, err = processor.Report(cmd.Context(), configs, o.query, w)
		return err
	}
	if err := file.Write(func(w io.Writer) error { return cli.PlainOnTerminal(w, write) }); err != nil {
		return asUsage(err)
	}

	if file.IsStdout() {
		return nil
	}
	return o.print(cmd, ranking, func() *cli.Document { return o.document(ranking) })
}

func (o *reportOptions) document(ranking *schema.Ranking) *cli.Document {
	if o.asMarkdown {
		return rankingDocument(ranking)
	}

	var answers []string
	for _, choice := range ranking.Choices {
		answers = append(answers, choice.Answer)
	}

	doc := &cli.Document{}
	doc.List("Warnings", firstFew(ranking.Warnings))
	doc.Answers(append([]string{"Report: " + o.output}, answers...)...)
	return doc
}
