package main

import (
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/fetch"
	"srtscope/internal/sidecar"
	"srtscope/scraper"
)

const keyFlag = "api-key-file"

// addRequestFlags adds the flags that say how servers are asked.
func addRequestFlags(cmd *cobra.Command, s *scraper.Options, keyFile *string) {
	s.MaxBody = 64 << 20
	flags := cmd.Flags()
	flags.StringVar(keyFile, keyFlag, "",
		"send the key in `FILE` to the servers as a bearer token")
	flags.DurationVar(&s.Timeout, "timeout", 5*time.Second,
		"fail a scrape that takes longer than `TIME`")
	flags.Var((*cli.Size)(&s.MaxBody), "max-body",
		"fail a scrape whose answer is larger than `SIZE`")
	flags.Var((*cli.Size)(&s.MaxMemory), "max-memory",
		"hold at most `SIZE` of answers in memory; past that, the scrape of the largest fails (default 256MiB)")
}

// addExporterFlags adds the flags that say how GPU exporters are asked.
func addExporterFlags(cmd *cobra.Command, power *sidecar.Power, s *scraper.Options, wait time.Duration) {
	flags := cmd.Flags()
	flags.IntVar(&power.Port, "power-port", 0,
		"find each node's GPU exporter on this `PORT` (default the recipe's, else 9401)")
	flags.DurationVar(&power.Wait, "power-wait", wait,
		"wait up to `TIME` for the GPU exporters to start")
	flags.DurationVar(&s.PowerTimeout, "power-timeout", 1500*time.Millisecond,
		"ask an exporter again if it has not answered within `TIME`")
}

func checkPowerPort(port int) error {
	if port < 0 || port > math.MaxUint16 {
		return cli.Usagef("--power-port: expected a port from 1 to 65535")
	}
	return nil
}

// readAPIKey returns "" if no file is given.
func readAPIKey(cmd *cobra.Command, file string) (string, error) {
	if !cmd.Flags().Changed(keyFlag) {
		return "", nil
	}
	key, err := fetch.ReadAPIKey(file)
	if err != nil {
		return "", fmt.Errorf("--%s %q: %w", keyFlag, file, err)
	}
	return key, nil
}
