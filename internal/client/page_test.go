package client

import (
	"fmt"
	"testing"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Clients

A client is the load generator of a benchmark, and its result is the JSON file that it writes at the end of a run.
"srt-capture window" and "srt-process --result" read a result to learn the run's load, its counts and latencies, and when it ran.
This page lists the clients that they know. [Your client](../your-client.md) shows how to use one of them, or one of your own.

You never name the client: it is recognized by the keys of its result, and the first row below that fits applies.

- **Bounds** are the start and end of the timed run. They are exact if the result gives them. Otherwise they are
  [inferred](../details/windows.md#bounds) from the servers' activity, and energy is an estimate.
- **Its requests** says when the result also has a record of each request. Those fill "requests.parquet", and "--goodput" needs them.

| Client | Column "client" | Recognized by | Bounds | Its requests |
|---|---|---|---|---|
`

const pageNotes = `
Any other JSON object that has a "duration" is read as if vLLM's client had written it. Its bounds are exact if it has
"benchmark_start_time_unix" and "benchmark_end_time_unix".

## What is read

From a result come the load, the model, the counts of requests, failures and tokens, the rates, the goodput, and every percentile
that the client wrote. The client's options become the run's [settings](../details/settings.md).

A rate is taken as the client wrote it, since not every client divides its counts by its duration. If all the statistics of a
latency are 0, the client had no samples of it, and it is null.

The clients use one name for different latencies, so the [figures](figures.md) have names of their own. This table gives each client's name for them:

| Figure | vLLM and its descendants | SGLang | AIPerf | guidellm |
|---|---|---|---|---|
| "tpot": a request's decode time over its tokens less one | "tpot" | "tpot" | "inter_token_latency" | "inter_token_latency_ms" |
| "itl": the gaps between chunks | "itl" | "itl" | "inter_chunk_latency" | none |
| "e2e" | "e2el" | "e2e_latency" | "request_latency" | "request_latency" |

## What to know of each

### vLLM

- Only versions from January 2026 on write "start_times", from which exact bounds follow.
- Older versions do not write "failed". The failures are then "num_prompts" less "completed".
- A run that ramps its rate up has no single rate, so its window has no "request_rate".
- "vllm bench sweep" writes each run twice, into "summary.json" and into a "run=N.json" beside it. The run counts once.
- In such a sweep, the server's swept options become the window's label "serve". The client's swept options become the label "bench",
  except for the load and the lengths.

### SGLang

- Its client always appends to its file. Give "window" the path of its "--output-file".
- It writes no time of day, so its bounds are always inferred.
- Without "--output-details", its failures are unknown.
- Its "server_info" also holds the server's API keys. Only the model's name and a list of known options are taken from it.

### AIPerf

The bounds are its Unix timestamps, which hold in any time zone. If the result has none, they come from its records of the requests.
Failing that, they come from its local times, read in the zone of "--timezone". A change to or from summer time does not alter the duration.

### guidellm

- It counts all the tokens of a request that merely overlaps its bounds. With a warm-up or a cool-down, joules per token are therefore too low.
- Requests that its time limit cut off have the error "incomplete". They do not count as failures.

## Files and limits

A file may hold one JSON object, several in a row, or an array of them. It may be UTF-8 or, with a byte order mark, UTF-16,
and may have Python's "NaN" and "Infinity". It is never held in memory whole: reading it takes about 80 bytes for each request.

A glob in "--result" passes over the files that clients write beside a result, such as "*.pytorch.json", "inputs.json" and "*_timeslices.json".
If a client appended its runs to one file, "--result" skips up to 8 damaged lines, and reads the other runs.

| Limit | Past it |
|---|---|
| 16 GiB in a file | The file is refused |
| 5 million requests in a run | The requests are left out, with a warning. The client's totals and percentiles are still used |
| About a million gaps between chunks in a run | Percentiles of "itl" that come from the requests are good to 0.025%, and no longer exact |

Prompts and replies are never kept. The error of a failed request may repeat either, so only its opening words are kept, for as long as they are
an HTTP status, the name of an exception, or on a fixed list of words that errors use. That leaves a text such as "Bad Request", or else just "failed".
`

func TestGoldenPage(t *testing.T) {
	page := testkit.GeneratedFrom("the readers in `internal/client`, and the text in its `page_test.go`") + testkit.Markdown(pageIntroduction)
	for _, g := range generators {
		page += fmt.Sprintf("| %s | `%s` | %s | %s | %s |\n", g.name, g.id, g.sign, g.bounds, g.requests)
	}
	testkit.Golden(t, testkit.Root("docs", "reference", "clients.md"), page+testkit.Markdown(pageNotes))
}
