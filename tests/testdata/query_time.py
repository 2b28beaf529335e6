"""Prints the seconds that DuckDB takes for one metric in SAMPLES, and in a copy that it sorted and wrote into DIR."""

import statistics
import sys
import time

import duckdb

ours, theirs = sys.argv[1], sys.argv[2] + "/sorted.parquet"
duckdb.sql(f"copy (from '{ours}' order by metric, series_id, timestamp_ns) to '{theirs}' (compression zstd)")


def query(path: str) -> tuple[float, list]:
    connection = duckdb.connect()  # a new one, so that nothing is cached
    began = time.perf_counter()
    rows = connection.sql(f"""select worker, count(*), max(value), max(timestamp_ns) from '{path}'
        where metric = 'vllm:generation_tokens_total' group by worker order by worker""").fetchall()
    return time.perf_counter() - began, rows


runs = [(query(ours), query(theirs)) for _ in range(31)]
assert all(a[1] == b[1] != [] for a, b in runs)
print([statistics.median(run[i][0] for run in runs) for i in (0, 1)])
