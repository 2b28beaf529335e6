"""Prints the rows of each query in EXAMPLES/queries.md by its heading, as JSON: run_queries.py EXAMPLES, in a directory of runs."""

import json
import re
import sys
from pathlib import Path

import duckdb

examples = Path(sys.argv[1])
duckdb.execute((examples / "views.sql").read_text())

answers: dict[str, list[tuple[object, ...]]] = {}
for section in (examples / "queries.md").read_text().split("\n## ")[1:]:
    heading = section.splitlines()[0]
    [query] = re.findall(r"```sql\n(.*?)```", section, re.DOTALL)
    answers[heading] = duckdb.execute(query).fetchall()

print(json.dumps(answers))
