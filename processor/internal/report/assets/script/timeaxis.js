// The axis of a chart over time, which gives the time of day in UTC, as findings do.

import { axis } from "./figure.js";
import { clock } from "./format.js";

const MINUTE = 60;
const DAY = 86400;
const CLOCK_STEPS = [
  0.1,
  0.2,
  0.5,
  1,
  2,
  5,
  10,
  15,
  30,
  60,
  120,
  300,
  600,
  900,
  1800,
  3600,
  7200,
  21600,
  43200,
  DAY,
  7 * DAY,
  365 * DAY,
];

/**
 * Takes the Unix time at which the axis has its 0.
 * @type {(startUnix: number) => ChartAxis}
 */
export function clockAxis(startUnix) {
  return axis({
    size: 24,
    space: 66,
    incrs: CLOCK_STEPS,
    splits: (_chart, _axis, from, to, step) => {
      const first = Math.ceil((startUnix + from) / step) * step - startUnix;
      return Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, n) => first + n * step);
    },
    values: (_chart, times, _axis, _space, step) => times.map((time) => clockTick(startUnix + time, step)),
  });
}

/** @type {(unix: number, step: number) => string} */
function clockTick(unix, step) {
  if (step >= DAY) {
    return new Date(Math.round(unix) * 1000).toISOString().slice(0, 10);
  }
  return step >= MINUTE ? clock(unix).slice(0, 5) : clock(unix, step < 1 ? 1 : 0);
}

/**
 * Gives a moment by the clock, and by how far it is into its window.
 * @type {(time: number, run: Charts, decimals?: number) => string}
 */
export function describeTime(time, run, decimals = 1) {
  const text = `${clock(run.startUnix + time, decimals)} UTC`;
  const span = run.windows.find(({ from, to }) => from !== null && to !== null && from <= time && time <= to);
  return span ? `${text}, ${(time - Number(span.from)).toFixed(decimals)} s into ${span.name}` : text;
}
