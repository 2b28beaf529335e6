package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/atomicfile"
	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

func exportCommand() *cobra.Command {
	var (
		input     inputFlags
		selection processor.Selection
		output    string
	)
	cmd := &cobra.Command{
		Use:   "export DIR --format FORMAT [flags]",
		Short: "Write a capture's samples for Arrow, Prometheus or srt-slurm's dashboard",
		Example: `  srt-process export logs --format arrow --metric 'vllm:*' --concurrency 64 -o c64.arrow
  srt-process export logs --format openmetrics -o run.om && promtool tsdb create-blocks-from openmetrics run.om data`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := selection.Check(); err != nil {
				return cli.Usagef("%w", err)
			}
			if _, isInput := schema.ParseSegment(filepath.Base(output)); isInput {
				return cli.Usagef("-o %s has the name of a capture's file: choose another", output)
			}
			in, erase := input.input(cmd, args[0])
			defer erase()
			return writeTo(output, cmd.OutOrStdout(), func(w io.Writer) error {
				samples, err := processor.Export(cmd.Context(), in, selection, w)
				if err == nil && samples == 0 {
					cli.Logger(cmd).Warn("no sample was exported: check --metric")
				}
				return err
			})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&selection.Format, "format", "", "the `FORMAT`: "+strings.Join(processor.ExportFormats(), ", ")+" (required)")
	flags.StringArrayVar(&selection.Metrics, "metric", nil, "export only metrics whose name matches `GLOB` (repeatable)")
	flags.IntSliceVar(&selection.Concurrencies, "concurrency", nil, "export only the window of concurrency `N` (repeatable)")
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` (default standard output)")
	input.addTo(cmd)
	return cmd
}

// writeTo replaces a file only once it is whole. A device or a pipe is written through.
func writeTo(path string, stdout io.Writer, fill func(io.Writer) error) error {
	if path == "" || path == "-" {
		return fill(stdout)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		target, _ := filepath.EvalSymlinks(path) // "" for a new file
		path = cmp.Or(target, path)
		return atomicfile.Write(path, filepath.Dir(path), fill)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}
