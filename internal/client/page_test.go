package client

import (
	"fmt"
	"strings"
	"testing"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Clients

"srt-capture window" and "srt-process --result" tell a client by the keys of its result. The first row that fits applies.
Any other JSON object with a "duration" is read by vLLM's keys, and has exact bounds if it has "benchmark_start_time_unix"
and "benchmark_end_time_unix". [Windows](../details/windows.md) explains bounds, and what becomes of a result.

| Client | Column "client" | Recognized by | Bounds | Its requests |
|---|---|---|---|---|
`

const pageNotes = `
## What is read

Each client gives its load, model, counts, failures, rates, goodput and every percentile that it wrote. The rates are the
client's own, since not all divide by their duration. A latency whose statistics are all 0 had no samples, and is null.
Its options become the run's [settings](../details/settings.md).

One name means different things in different clients, so the figures have names of their own:

| Figure | vLLM and its descendants | SGLang | AIPerf | guidellm |
|---|---|---|---|---|
| "tpot": a request's decode time over its tokens less one | "tpot" | "tpot" | "inter_token_latency" | "inter_token_latency_ms" |
| "itl": the gaps between chunks | "itl" | "itl" | "inter_chunk_latency" | none |
| "e2e" | "e2el" | "e2e_latency" | "request_latency" | "request_latency" |

## What to know of each

- **vLLM.** Older versions do not write "failed", so it is "num_prompts" less "completed". A run that ramps its rate up has
  no "request_rate". In a sweep, "summary.json" and the "run=N.json" beside it are the same runs, and count once. The
  server's swept options become the label "serve", and the client's, other than the load and the lengths, the label "bench".
  Only versions from January 2026 on write "start_times".
- **SGLang** always appends to its file, and writes no time at all. Give "window" the path of its "--output-file".
  Without "--output-details" its failures are unknown.
  Only the model's name and a list of known options are taken from "server_info", which also holds the server's keys.
- **AIPerf.** The bounds are its Unix timestamps, so they hold in any zone. Without those they come from its records, and
  else from its local times, in the zone of "--timezone". A change to or from summer time does not alter the duration.
- **guidellm** counts all the tokens of a request that merely overlaps its bounds. With a warm-up or a cool-down, joules per
  token are therefore too low. Requests that its time limit cut off have the error "incomplete", and are no failures.

A glob passes over the files that clients write beside a result, such as "*.pytorch.json", "inputs.json" and "*_timeslices.json".

## Files and limits

A file may hold one JSON object, several in a row, or an array of them. It may be UTF-8 or, with a byte order mark, UTF-16,
and may have Python's "NaN" and "Infinity". It is streamed, and memory follows the number of requests, at about 80 bytes each.
With "--result", a damaged line of an appended file costs only its own run, for up to 8 such lines.

| Limit | Past it |
|---|---|
| 16 GiB in a file | The file is refused |
| 5 million requests in a run | The requests are left out, with a warning. The summary stands |
| About a million gaps between chunks in a run | Percentiles of "itl" that come from the requests are good to 0.025%, and no longer exact |

Prompts and replies are never kept. An error may repeat either, so only its opening words are, for as long as they are
an HTTP status, the name of an exception, or from a fixed list of words of errors. That gives "Bad Request", or else "failed".
`

// markdown turns the double quotes of this file's texts into backticks, which a raw string cannot hold.
func markdown(text string) string { return strings.ReplaceAll(text, `"`, "`") }

func TestGoldenPage(t *testing.T) {
	page := testkit.GeneratedFrom("internal/client") + markdown(pageIntroduction)
	for _, g := range generators {
		page += fmt.Sprintf("| %s | `%s` | %s | %s | %s |\n", g.name, g.id, g.sign, g.bounds, g.requests)
	}
	testkit.Golden(t, testkit.Root("docs", "reference", "clients.md"), page+markdown(pageNotes))
}
