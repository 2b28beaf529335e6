"""A last cell for examples/analysis.ipynb. It adds a line of JSON to the file in SRT_PROBE, with the rows of the notebook's tables and what its curves hold."""

import json


def rows_of(frame: pd.DataFrame) -> list[list[object]]:
    return json.loads(frame.to_json(orient="values"))


answers = {
    "runs": rows_of(runs[["run", "folder"]]),
    "passed over": rows_of(passed_over[["folder", "chosen_folder"]]),
    "left out": [[folder] for folder in sorted(left_out)],
    "latencies": rows_of(latencies[["run", "point_id", "requests", "ttft_p50_s", "ttft_p99_s"]]),
    "counts": rows_of(counts),
    "shares": rows_of(shares[["run", "window_name", "worker", "value"]]),
    "gpu_health": rows_of(gpu_health),
    "samples": rows_of(samples.groupby("run", as_index=False)["value"].count()),
    "timelines": [[column[0].get_title(), *[len(axis.lines) for axis in column]] for column in timeline_axes.T],
}

for axis in curve_axes:
    figure = axis.get_ylabel()
    bars, marks = axis.collections[0::2], axis.collections[1::2]
    run_of = {plt.matplotlib.colors.to_hex(color): run for run, color in colors.items()}

    answers["lines of " + figure] = [[run_of[plt.matplotlib.colors.to_hex(line.get_color())], *line.get_xdata()] for line in axis.lines]
    answers[figure] = []
    for text, bar, mark in zip(axis.texts, bars, marks, strict=True):
        edge, face = (plt.matplotlib.colors.to_hex(color[0]) for color in (mark.get_edgecolor(), mark.get_facecolor()))
        point = [run_of[edge], text.get_text(), *mark.get_offsets()[0], "filled" if face == edge else "hollow"]
        answers[figure].append([*point, *bar.get_segments()[0][:, 1]])

with open(os.environ["SRT_PROBE"], "a") as file:
    print(json.dumps(answers), file=file)
