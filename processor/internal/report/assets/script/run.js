// The page of a run.

import { Curves } from "./curves.js";
import { byID, pageData } from "./dom.js";
import { followEvidence } from "./evidence.js";
import { RequestCharts } from "./requests.js";
import { equipTables } from "./tables.js";
import { followTheme } from "./theme.js";
import { Timelines } from "./timelines.js";

/** @type {(run: Charts) => void} */
function showRun(run) {
  followTheme();
  equipTables();

  const curves = new Curves(run.plot);
  if (run.plot.curves.length > 0) {
    curves.addLegend(byID("curve-legend"), run.plot.series);
  }
  const requests = run.requests.length > 0 ? new RequestCharts(run) : null;
  const timelines = run.sections.length > 0 ? new Timelines(run) : null;
  followEvidence({ curves, requests, timelines });
}

showRun(/** @type {Charts} */ (pageData()));
