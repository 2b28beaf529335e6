-- DuckDB views that make one data set of all processed runs at or below the current directory.
-- Each has the name of its table. queries.md has queries that use them. Load this file again when you add a run.

create or replace macro folder_of(file) as regexp_replace(parse_dirpath(file), '^\./', '');

-- With hive_partitioning, a folder called concurrency=8 would overwrite that column.
create or replace macro read_folders(folders, name) as table
select * exclude (filename), folder_of(filename) as folder
from read_parquet(
  [folder || '/' || name || '.parquet' for folder in folders],
  filename = true, union_by_name = true, hive_partitioning = false
);

set variable all_folders = (
  select coalesce(list(folder_of(file)), error('no processed runs are at or below this directory: run srt-process first'))
  from glob('**/runs.parquet')
);
create or replace macro read_all(name) as table from read_folders(getvariable('all_folders'), name);

-- Several folders may hold one run: as copies, or processed while it ran, or with and without a power log.
-- They have one run_id, and would count twice in every join. The most complete stands for all of them.
create or replace table run_folders as
with counted as (
  select folder, run_id,
    coalesce(window_count, 0) as window_count,
    coalesce(scrape_count, 0) as scrape_count,
    coalesce(figure_count, 0) as figure_count
  from read_all('runs')
  -- A window that was expected and never ran has a row without an id.
  left join (select folder, count(window_id) as window_count from read_all('windows') group by folder) using (folder)
  left join (select folder, count(*) as scrape_count from read_all('scrapes') group by folder) using (folder)
  left join (select folder, count(*) as figure_count from read_all('figures') group by folder) using (folder)
)
select *, first_value(folder) over most_complete_first as chosen_folder
from counted
window most_complete_first as (partition by run_id order by window_count desc, scrape_count desc, figure_count desc, folder);

create or replace view passed_over as from run_folders where folder <> chosen_folder order by folder;

set variable folders = (select list(folder order by folder) from run_folders where folder = chosen_folder);
create or replace macro read_table(name) as table select * exclude (folder) from read_folders(getvariable('folders'), name);

-- Runs may share a name. The column `run` tells them apart, so it is safe to group by.
create or replace table runs as
select if(count(*) over (partition by name) = 1, name, name || ' (' || folder || ')') as run, *
from read_folders(getvariable('folders'), 'runs');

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
