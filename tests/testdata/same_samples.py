"""Compares PROCESSED with what the Python client's parser reads in the bodies of RAW. Prints the count."""

import json
import sys

import duckdb
from prometheus_client.parser import text_string_to_metric_families

raw, processed = sys.argv[1:]
theirs = []
for record in map(json.loads, open(raw)):
    # That parser renames counters by their TYPE line, so it gets the samples alone.
    text = "\n".join(line for line in record["text"].splitlines() if not line.startswith("#"))
    for family in text_string_to_metric_families(text):
        theirs += [(record["endpoint_url"], s.name, sorted(s.labels.items()), repr(float(s.value))) for s in family.samples]

rows = duckdb.sql(f"""select endpoint_url, s.metric, labels, value
    from '{processed}/samples.parquet' s join '{processed}/series.parquet' using (series_id)""").fetchall()
ours = [(url, metric, sorted(labels.items()), repr(value)) for url, metric, labels, value in rows]
assert sorted(ours) == sorted(theirs)
print(len(ours))
