"""Prints what each READER finds in OUT/*/TABLE.parquet: totals.py OUT READER... A total is rows, and a column's count and sum."""

import glob
import json
import sys

COLUMNS = {
    "samples": "value", "series": "series_id", "scrapes": "samples", "signals": "output_tokens",
    "power": "power_w", "workers": "gpu_energy_j", "windows": "total_gpu_energy_j",
    "figures": "value", "gpus": "gpu_util_pct", "stats": "increase",
}


def with_pyarrow(paths: list[str], column: str) -> list[float]:
    import pyarrow.compute
    import pyarrow.dataset
    table = pyarrow.dataset.dataset(paths).to_table()
    table.validate(full=True)
    return [table.num_rows, pyarrow.compute.count(table[column]).as_py(), pyarrow.compute.sum(table[column]).as_py()]


def with_pandas(paths: list[str], column: str) -> list[float]:
    import pandas
    frame = pandas.read_parquet(paths)
    return [len(frame), frame[column].count(), frame[column].sum()]


def with_polars(paths: list[str], column: str) -> list[float]:
    import polars
    frame = polars.read_parquet(paths)
    return [len(frame), frame[column].count(), frame[column].sum()]


def with_duckdb(paths: list[str], column: str) -> list[float]:
    import duckdb
    duckdb.read_parquet(paths).to_arrow_table()
    return list(duckdb.read_parquet(paths).aggregate(f"count(*), count({column}), sum({column})").fetchone())


def with_spark(paths: list[str], column: str) -> list[float]:
    from pyspark.sql import SparkSession
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).config("spark.driver.host", "127.0.0.1")
    frame = builder.getOrCreate().read.parquet(*paths)
    frame.collect()
    return list(frame.selectExpr("count(*)", f"count({column})", f"sum({column})").first())


print(json.dumps({
    reader: {
        table: [float(n or 0) for n in globals()["with_" + reader](sorted(glob.glob(f"{sys.argv[1]}/*/{table}.parquet")), column)]
        for table, column in COLUMNS.items()
    }
    for reader in sys.argv[2:]
}))
