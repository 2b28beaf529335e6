"""Compares PROCESSED with plain sums over the bodies of RAW, as the Python client's parser reads them. Prints the counts.

Each worker has three scrapes, a second apart, and the one window reaches from the first to the last.
"""

import collections
import json
import math
import sys

import duckdb
from prometheus_client.parser import text_string_to_metric_families

Series = tuple[str, str, tuple[tuple[str, str], ...]]  # worker, metric, labels

raw, processed = sys.argv[1:]
readings: dict[Series, list[float]] = collections.defaultdict(list)
types: dict[tuple[str, str], str] = {}

for record in map(json.loads, open(raw)):
    worker, lines = record["worker"], record["text"].splitlines()
    for words in (line.split() for line in lines if line.startswith("# TYPE ")):
        types[worker, words[2]] = words[3]

    # That parser renames counters by their TYPE line, so it gets the samples alone.
    for family in text_string_to_metric_families("\n".join(line for line in lines if not line.startswith("#"))):
        for sample in family.samples:
            readings[worker, sample.name, tuple(sorted(sample.labels.items()))].append(float(sample.value))


def kinds(worker: str, metric: str) -> tuple[bool, bool]:
    """Says whether a metric is cumulative, and whether it is a gauge."""
    stem, _, suffix = metric.rpartition("_")
    counts = suffix in ("total", "sum", "count", "bucket")
    declared = types.get((worker, metric), "untyped")
    if declared == "counter" or (declared == "untyped" and counts and types.get((worker, stem)) in ("counter", "histogram", "summary")):
        return True, False
    return declared == "untyped" and counts, True


def expected_stats(series: Series) -> list[float | None]:
    first, middle, last = readings[series]
    cumulative, gauge = kinds(*series[:2])
    increase: list[float | None] = [last - first] * 3
    levels: list[float | None] = [(first + 2 * middle + last) / 4, min(readings[series]), max(readings[series])]
    return (increase if cumulative else [None] * 3) + (levels if gauge else [None] * 3)


def increase(worker: str, metric: str, **labels: tuple[str, ...]) -> float | None:
    rises = [
        values[-1] - values[0]
        for (owner, name, pairs), values in readings.items()
        if (owner, name) == (worker, metric) and all(dict(pairs).get(label) in wanted for label, wanted in labels.items())
    ]
    return sum(rises) if rises else None


def ratio(worker: str, above: str, below: str) -> float | None:
    numerator, denominator = increase(worker, above), increase(worker, below)
    return numerator / denominator if numerator is not None and denominator else None


def mean(worker: str, histogram: str) -> float | None:
    return ratio(worker, histogram + "_sum", histogram + "_count")


def first_known(*values: float | None) -> float | None:
    return next((value for value in values if value is not None), None)


def expected_figures(worker: str) -> dict[str, float | None]:
    accepted_per_draft = ratio(worker, "vllm:spec_decode_num_accepted_tokens_total", "vllm:spec_decode_num_drafts_total")
    to_last, to_first = mean(worker, "sglang:e2e_request_latency_seconds"), mean(worker, "sglang:time_to_first_token_seconds")
    return {
        "server_failed_requests": increase(worker, "vllm:request_success_total", finished_reason=("abort", "error")),
        "queue_time_mean_s": first_known(mean(worker, "vllm:request_queue_time_seconds"), mean(worker, "sglang:queue_time_seconds")),
        "prefill_time_mean_s": mean(worker, "vllm:request_prefill_time_seconds"),
        "decode_time_mean_s": to_last - to_first if to_last and to_first else mean(worker, "vllm:request_decode_time_seconds"),
        "spec_acceptance_rate": ratio(worker, "vllm:spec_decode_num_accepted_tokens_total", "vllm:spec_decode_num_draft_tokens_total"),
        "spec_accepted_length": None if accepted_per_draft is None else 1 + accepted_per_draft,
        "kv_transfer_bytes": increase(worker, "vllm:nixl_bytes_transferred_sum"),
        "kv_transfer_time_mean_s": mean(worker, "vllm:nixl_xfer_time_seconds"),
        "cache_hit_rate": first_known(
            ratio(worker, "vllm:prompt_tokens_cached_total", "vllm:prompt_tokens_total"),
            ratio(worker, "vllm:prefix_cache_hits_total", "vllm:prefix_cache_queries_total"),
            ratio(worker, "sglang:cached_tokens_total", "sglang:prompt_tokens_total"),
        ),
    }


def check(what: object, ours: float | None, theirs: float | None) -> None:
    if ours is None or theirs is None:
        assert ours is None and theirs is None, (what, ours, theirs)
    else:
        assert math.isclose(ours, theirs, rel_tol=1e-12), (what, ours, theirs)


stats = duckdb.sql(f"""select s.worker, s.metric, labels, increase, increase_low, increase_high, mean, min, max
    from '{processed}/stats.parquet' s join '{processed}/series.parquet' using (series_id)""").fetchall()
assert len(stats) == len(readings), (len(stats), len(readings))
for worker, metric, labels, *numbers in stats:
    series = worker, metric, tuple(sorted(labels.items()))
    for ours, theirs in zip(numbers, expected_stats(series), strict=True):
        check(series, ours, theirs)

rows = duckdb.sql(f"select worker, figure, value from '{processed}/figures.parquet'").fetchall()
figures = {(worker, figure): value for worker, figure, value in rows}
known = 0
for worker in {series[0] for series in readings}:
    for figure, theirs in expected_figures(worker).items():
        check((worker, figure), figures.get((worker, figure)), theirs)
        known += theirs is not None

print(len(stats), known)
