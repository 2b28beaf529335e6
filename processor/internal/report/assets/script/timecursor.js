// The cursor of a chart over time: it follows the pointer and the keys, and reads the values under it.

/** @import { TimeChart } from "./timechart.js" */

import { clamp } from "./clamp.js";
import { append } from "./dom.js";
import { belongsTo } from "./timeview.js";

/** The arrow keys cross a chart in about as many steps. */
const KEY_STEPS = 60;

export class TimeCursor {
  /** @param {TimeChart} timeChart */
  constructor(timeChart) {
    this.timeChart = timeChart;
    this.view = timeChart.view;
    this.figure = timeChart.figure;
    this.chart = timeChart.figure.chart;
    this.xs = timeChart.options.xs;

    this.crosshair = append(this.figure.surface, "div", "crosshair");
    this.spot = append(this.figure.surface, "div", "spot");
    this.view.addEventListener("cursor", () => this.show());
  }

  /** @returns {void} */
  show() {
    const { cursor } = this.view;
    const isShown = cursor !== null && this.view.holds(cursor.x);
    this.crosshair.hidden = !isShown;
    this.spot.hidden = true;
    this.figure.readout.textContent = "";
    if (!isShown) {
      return;
    }

    const index = this.index();
    const line = this.lineLike(cursor.line);
    const left = `${this.chart.valToPos(this.xs[index], "x")}px`;
    this.crosshair.style.left = left;
    this.figure.readout.textContent = this.timeChart.options.describe(index, line);

    const value = line?.values[index] ?? null;
    if (value !== null) {
      this.spot.hidden = false;
      this.spot.style.left = left;
      this.spot.style.top = `${this.chart.valToPos(value, "y")}px`;
    }
  }

  /** @returns {number} */
  index() {
    const { cursor, from, to } = this.view;
    return cursor?.xs === this.xs ? cursor.index : this.chart.valToIdx(cursor?.x ?? (from + to) / 2);
  }

  /**
   * Returns this chart's line of the same process, else worker or GPU, so that all charts read the same one.
   * @type {(other: Line | null) => Line | null}
   */
  lineLike(other) {
    if (other === null) {
      return null;
    }
    const isSame = (/** @type {Line} */ line) => line.label === other.label;
    const isRelated = (/** @type {Line} */ line) => belongsTo(line, other.subject) || line.subject === other.worker;
    return this.timeChart.lines.find(isSame) ?? this.timeChart.lines.find(isRelated) ?? null;
  }

  /** @type {(x: number) => number} */
  timeAt(x) {
    return this.view.from + (x / this.figure.surface.clientWidth) * (this.view.to - this.view.from);
  }

  /**
   * Reads the value that is nearest to a place on the surface. Among dots it may lie to either side.
   * @type {(x: number, y: number) => void}
   */
  pointAt(x, y) {
    const reach = this.timeChart.options.style === "dots" ? 20 : 0;
    const first = this.chart.valToIdx(this.timeAt(x - reach));
    const last = this.chart.valToIdx(this.timeAt(x + reach));

    let nearest = { distance: Infinity, index: this.chart.valToIdx(this.timeAt(x)), line: this.timeChart.inFront()[0] };
    for (const line of this.timeChart.inFront()) {
      for (let index = first; index <= last; index++) {
        const value = line.values[index] ?? NaN;
        const distance = Math.hypot(this.chart.valToPos(this.xs[index], "x") - x, this.chart.valToPos(value, "y") - y);
        if (distance < nearest.distance) {
          nearest = { distance, index, line };
        }
      }
    }
    this.read(nearest.index, nearest.line);
  }

  /** @type {(index: number, line: Line) => void} */
  read(index, line) {
    this.view.point({ x: this.xs[index], line, xs: this.xs, index });
  }

  /** @returns {Line} */
  currentLine() {
    const line = this.lineLike(this.view.cursor?.line ?? null);
    return line && this.timeChart.inFront().includes(line) ? line : this.timeChart.inFront()[0];
  }

  /**
   * Moves the cursor, and the view with it once the cursor leaves that.
   * @type {(direction: number) => void}
   */
  step(direction) {
    const shown = this.chart.valToIdx(this.view.to) - this.chart.valToIdx(this.view.from);
    const stride = Math.max(1, Math.round(shown / KEY_STEPS));
    const index = clamp(this.index() + direction * stride, 0, this.xs.length - 1);

    if (!this.view.holds(this.xs[index])) {
      const half = (this.view.to - this.view.from) / 2;
      this.view.show(this.xs[index] - half, this.xs[index] + half);
    }
    this.read(index, this.currentLine());
  }

  /** @type {(direction: number) => void} */
  switchLine(direction) {
    const lines = this.timeChart.inFront();
    const place = (lines.indexOf(this.currentLine()) + direction + lines.length) % lines.length;
    this.read(this.index(), lines[place]);
  }
}
