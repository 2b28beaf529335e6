package main

import (
	"slices"

	"github.com/spf13/cobra"

	"srtscope/dcgm/agent"
	"srtscope/internal/cli"
	"srtscope/internal/engine"
)

// addSourceFlags adds the flags that say how the GPUs are read.
func addSourceFlags(cmd *cobra.Command, opts *agent.Options) {
	flags := cmd.Flags()
	flags.StringVar(&opts.Source, "source", agent.Auto,
		"read the GPUs through this `LIBRARY`: dcgm, nvml, or auto for the first of them that works")
	flags.StringVar(&opts.HostEngine, "host-engine", "",
		"use the nv-hostengine of DCGM that runs at this `ADDRESS` or socket (default one inside this program)")
}

func checkSource(source string) error {
	if !slices.Contains([]string{agent.Auto, engine.SourceDCGM, engine.SourceNVML}, source) {
		return cli.Usagef("--source: expected auto, dcgm or nvml, not %q", source)
	}
	return nil
}
