// A chart over time: lines or dots, and a cursor that reads them.

/** @import { TimeView } from "./timeview.js" */

import { append } from "./dom.js";
import { axis, clipTo, drawOn, Figure } from "./figure.js";
import { listenForGestures } from "./gestures.js";
import { canvasColour } from "./theme.js";

/**
 * @typedef {object} TimeChartOptions
 * @property {number[]} xs in order
 * @property {Line[]} lines
 * @property {ChartAxis} xAxis
 * @property {"solid" | "dashed" | "dots"} style
 * @property {number | undefined} [top] the least at which the other axis ends
 * @property {(index: number, line: Line | null) => string} describe gives the readout
 * @property {(chart: Chart) => void} [drawBehind]
 * @property {(chart: Chart) => void} [drawOver]
 */

const DASHES = [6, 4];
/** More lines than this are thinner, and fade further behind a picked one. */
const FEW_LINES = 8;
/** The arrow keys cross a chart in about as many steps. */
const KEY_STEPS = 60;

/** @type {(line: Line, subject: string | null) => boolean} */
export function belongsTo(line, subject) {
  return line.subject === subject || line.worker === subject;
}

export class TimeChart {
  /**
   * @param {HTMLElement} element
   * @param {TimeView} view
   * @param {TimeChartOptions} options
   */
  constructor(element, view, options) {
    this.view = view;
    this.options = options;
    this.xs = options.xs;
    this.lines = options.lines;

    const legend = () => this.inFront().map(({ label, colour }) => ({ key: label, label, colour, symbol: "━" }));
    this.figure = new Figure(element, this.chartOptions(), [this.xs, ...this.lines.map((line) => line.values)], legend);
    this.chart = this.figure.chart;
    this.crosshair = append(this.figure.surface, "div", "crosshair");
    this.spot = append(this.figure.surface, "div", "spot");
    this.showCursor();

    view.addEventListener("range", () => this.showRange());
    view.addEventListener("subject", () => this.showSubject());
    view.addEventListener("cursor", () => this.showCursor());
    listenForGestures(this);
  }

  /** @returns {Omit<ChartOptions, "width">} */
  chartOptions() {
    const { xAxis, top = 0, drawBehind, drawOver } = this.options;
    const HEADROOM = 1.08;
    return {
      height: 190,
      padding: [16, 24, 0, 0],
      scales: {
        x: { time: false, range: () => [this.view.from, this.view.to] },
        y: { range: (_, low, high) => [Math.min(0, low ?? 0), HEADROOM * (Math.max(top, high ?? 0) || 1)] },
      },
      axes: [xAxis, axis({ size: 46 })],
      series: [{}, ...this.lines.map((line) => this.seriesOf(line))],
      hooks: {
        drawClear: [(chart) => drawBehind?.(chart)],
        draw: [(chart) => this.drawPicked(chart), (chart) => drawOver?.(chart), (chart) => this.noteDrawn(chart)],
      },
    };
  }

  /** @type {(line: Line) => ChartSeries} */
  seriesOf(line) {
    const colour = () => canvasColour(line.colour);
    const { style } = this.options;
    if (style === "dots") {
      return { stroke: colour, paths: () => null, points: { show: true, size: 4, width: 0, fill: colour } };
    }

    // A value between two gaps has no line, so it gets a dot.
    const { values } = line;
    const lone = [...values.keys()].filter((i) => values[i] !== null && (values[i - 1] ?? values[i + 1] ?? null) === null);
    return {
      stroke: colour,
      width: this.lines.length > FEW_LINES ? 1 : 1.75,
      dash: style === "dashed" ? DASHES : [],
      points: { show: false, size: 4, fill: colour, filter: () => lone },
    };
  }

  /**
   * Draws the picked lines once more, since later ones lie over them.
   * @type {(chart: Chart) => void}
   */
  drawPicked(chart) {
    const picked = this.inFront();
    if (picked === this.lines) {
      return;
    }

    drawOn(chart, (pen, area) => {
      clipTo(pen, { ...area, top: -1, height: area.height + 2 });
      pen.lineWidth = 2;
      pen.setLineDash(this.options.style === "dashed" ? DASHES : []);
      for (const line of picked) {
        pen.strokeStyle = canvasColour(line.colour);
        pen.stroke(this.pathOf(chart, line));
      }
    });
  }

  /** @type {(chart: Chart, line: Line) => Path2D} */
  pathOf(chart, { values }) {
    const path = new Path2D();
    for (const [index, value] of values.entries()) {
      if (value !== null) {
        const followsGap = (values[index - 1] ?? null) === null;
        path[followsGap ? "moveTo" : "lineTo"](chart.valToPos(this.xs[index], "x"), chart.valToPos(value, "y"));
      }
    }
    return path;
  }

  /**
   * Puts on the element what its canvas shows.
   * @type {(chart: Chart) => void}
   */
  noteDrawn(chart) {
    const { dataset } = this.figure.element;
    dataset.from = String(chart.scales.x.min);
    dataset.to = String(chart.scales.x.max);
    dataset.front = JSON.stringify(this.inFront().map((line) => line.label));
    this.showCursor();
  }

  /**
   * Returns the lines of the picked subject or, if it has none here, all.
   * @returns {Line[]}
   */
  inFront() {
    const picked = this.lines.filter((line) => belongsTo(line, this.view.subject));
    return picked.length > 0 ? picked : this.lines;
  }

  /** @returns {void} */
  showRange() {
    this.chart.setScale("x", { min: this.view.from, max: this.view.to });
  }

  /** @returns {void} */
  showSubject() {
    const inFront = new Set(this.inFront());
    const faded = this.lines.length > FEW_LINES ? 0.06 : 0.4;
    for (const [place, line] of this.lines.entries()) {
      this.chart.series[place + 1].alpha = inFront.has(line) ? 1 : faded;
    }
    this.showRange();
  }

  /** @returns {void} */
  showCursor() {
    const { cursor } = this.view;
    const isShown = cursor !== null && this.view.holds(cursor.x);
    this.crosshair.hidden = !isShown;
    this.spot.hidden = true;
    this.figure.readout.textContent = "";
    if (!isShown) {
      return;
    }

    const index = this.cursorIndex();
    const line = this.lineLike(cursor.line);
    const left = `${this.chart.valToPos(this.xs[index], "x")}px`;
    this.crosshair.style.left = left;
    this.figure.readout.textContent = this.options.describe(index, line);

    const value = line?.values[index] ?? null;
    if (value !== null) {
      this.spot.hidden = false;
      this.spot.style.left = left;
      this.spot.style.top = `${this.chart.valToPos(value, "y")}px`;
    }
  }

  /** @returns {number} */
  cursorIndex() {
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
    return this.lines.find(isSame) ?? this.lines.find(isRelated) ?? null;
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
    const reach = this.options.style === "dots" ? 20 : 0;
    const first = this.chart.valToIdx(this.timeAt(x - reach));
    const last = this.chart.valToIdx(this.timeAt(x + reach));

    let nearest = { distance: Infinity, index: this.chart.valToIdx(this.timeAt(x)), line: this.inFront()[0] };
    for (const line of this.inFront()) {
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
    return line && this.inFront().includes(line) ? line : this.inFront()[0];
  }

  /**
   * Moves the cursor, and the view with it once the cursor leaves that.
   * @type {(direction: number) => void}
   */
  step(direction) {
    const shown = this.chart.valToIdx(this.view.to) - this.chart.valToIdx(this.view.from);
    const stride = Math.max(1, Math.round(shown / KEY_STEPS));
    const index = Math.min(Math.max(this.cursorIndex() + direction * stride, 0), this.xs.length - 1);

    if (!this.view.holds(this.xs[index])) {
      const half = (this.view.to - this.view.from) / 2;
      this.view.show(this.xs[index] - half, this.xs[index] + half);
    }
    this.read(index, this.currentLine());
  }

  /** @type {(direction: number) => void} */
  switchLine(direction) {
    const lines = this.inFront();
    const place = (lines.indexOf(this.currentLine()) + direction + lines.length) % lines.length;
    this.read(this.cursorIndex(), lines[place]);
  }
}
