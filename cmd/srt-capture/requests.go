package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/fetch"
	"srtscope/scraper"
)

const keyFlag = "api-key-file"

// addRequestFlags adds the flags that say how servers are asked.
func addRequestFlags(cmd *cobra.Command, s *scraper.Options, keyFile *string) {
	s.MaxBody = 64 << 20
	flags := cmd.Flags()
	flags.StringVar(keyFile, keyFlag, "", "send the key in `FILE` to the servers as a bearer token")
	flags.DurationVar(&s.Timeout, "timeout", 5*time.Second, "fail a scrape that takes longer")
	flags.Var((*cli.Size)(&s.MaxBody), "max-body", "fail a scrape whose body is larger")
	flags.Var((*cli.Size)(&s.MaxMemory), "max-memory", "memory for all bodies together; past it the largest fails (default 256MiB)")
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
