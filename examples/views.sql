-- DuckDB views that make one data set of all processed runs at or below the current directory.
-- Each has the name of its table. queries.md has queries that use them. Load this file again when you add a run.

create or replace macro folder_of(file) as regexp_replace(parse_dirpath(file), '^\./', '');

create or replace table runs as
with distinct_runs as (
  select * exclude (filename), folder_of(filename) as folder
  from read_parquet('**/runs.parquet', filename = true, union_by_name = true, hive_partitioning = false)
  -- A copy of a run has the same run_id, and would count twice in every join. The first folder stands for all of them.
  qualify row_number() over (partition by run_id order by folder) = 1
)
-- Runs may share a name. The column `run` tells them apart, so it is safe to group by.
select if(count(*) over (partition by name) = 1, name, name || ' (' || folder || ')') as run, *
from distinct_runs;

set variable folders = (select list(folder) from runs);

-- With hive_partitioning, a folder called concurrency=8 would overwrite that column.
create or replace macro read_table(name) as table
from read_parquet(
  [folder || '/' || name || '.parquet' for folder in getvariable('folders')],
  union_by_name = true, hive_partitioning = false
);

create or replace view windows as select run, w.* from read_table('windows') w join runs using (run_id);
create or replace view figures as from read_table('figures');
create or replace view workers as from read_table('workers');
create or replace view requests as from read_table('requests');
create or replace view stats as from read_table('stats');
create or replace view signals as from read_table('signals');
create or replace view power as from read_table('power');
create or replace view gpus as from read_table('gpus');
create or replace view samples as from read_table('samples');
create or replace view series as from read_table('series');
create or replace view scrapes as from read_table('scrapes');

-- SQL's sum skips a null, which would give a total that is too low. This one is null if any part is.
create or replace macro whole_sum(part) as if(count(part) = count(*), sum(part), null);
