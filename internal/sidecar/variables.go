package sidecar

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"srtscope/internal/window"
	"srtscope/schema"
)

// windowVariables returns what the command needs to write windows. A client may rely on them even if nothing can be recorded.
func windowVariables(opts Options) []string {
	return []string{
		schema.LogDirVariable + "=" + absoluteLogDir(opts),
		schema.WindowDirVariable + "=" + cmp.Or(opts.getenv(schema.WindowDirVariable), windowDir(opts)),
		window.SidecarVariable + "=" + opts.id,
		schema.BenchmarkTypeVariable + "=" + cmp.Or(opts.Plan.BenchmarkType, schema.DefaultBenchmarkType),
	}
}

// concurrenciesVariable is set even if the plan has none, so that an inherited list is not taken for ours.
func concurrenciesVariable(plan schema.Plan) string {
	var list []string
	for _, concurrency := range plan.Concurrencies {
		list = append(list, strconv.Itoa(concurrency))
	}
	return schema.ConcurrenciesVariable + "=" + strings.Join(list, " ")
}

// absoluteLogDir is absolute if it can be, since the command may change directory.
func absoluteLogDir(opts Options) string {
	absolute, _ := filepath.Abs(opts.Scraper.Dir) // "" if the working directory is gone
	return cmp.Or(absolute, opts.Scraper.Dir)
}

func windowDir(opts Options) string {
	return filepath.Join(absoluteLogDir(opts), schema.PowerDir, schema.WindowsDir)
}
