// A chart over time: lines or dots, with those of the picked worker or GPU in front.

/** @import { TimeView } from "./timeview.js" */

import { axis, clipTo, drawOn, Figure } from "./figure.js";
import { listenForGestures } from "./gestures.js";
import { canvasColour } from "./theme.js";
import { TimeCursor } from "./timecursor.js";
import { belongsTo } from "./timeview.js";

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

/**
 * Is false beyond the ends too.
 * @type {(values: Maybe[], index: number) => boolean}
 */
function hasValue(values, index) {
  return typeof values[index] === "number";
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
    this.cursor = new TimeCursor(this);

    view.addEventListener("range", () => this.showRange());
    view.addEventListener("subject", () => this.showSubject());
    listenForGestures(this.cursor);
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
    const lone = [...values.keys()].filter((i) => hasValue(values, i) && !hasValue(values, i - 1) && !hasValue(values, i + 1));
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
      if (value === null) {
        continue;
      }

      const x = chart.valToPos(this.xs[index], "x");
      const y = chart.valToPos(value, "y");
      if (hasValue(values, index - 1)) {
        path.lineTo(x, y);
      } else {
        path.moveTo(x, y);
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
    this.cursor.show();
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
}
