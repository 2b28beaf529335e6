// A curve: one figure of each point against another. The pointer, a tap or the arrow keys read a point exactly.

import { drawLabels, SAME_SPOT } from "./curvelabels.js";
import { drawFrontier, drawIntervals, drawLimit, drawPoint, drawRing, drawSeriesLine, symbolOf } from "./curvemarks.js";
import { CurveScale } from "./curvescale.js";
import { append, byID } from "./dom.js";
import { axis, clipTo, drawOn, Figure } from "./figure.js";
import { exact, fourDigits, howMany } from "./format.js";
import { listenForKeys, placeOnSurface } from "./gestures.js";

/** uPlot draws only the axes, and needs some data to do so. */
const NO_DATA = /** @type {ChartData} */ ([
  [0, 1],
  [0, 1],
]);
const MAX_READ_TOGETHER = 3;
/** Among more points, intervals would hide them, so only those of the chosen point and of the picked series are drawn. */
const MAX_WITH_INTERVALS = 80;

/** @type {(series: Series[]) => LegendEntry[]} */
export function legendOf(series) {
  const named = series.filter(({ name }) => name !== "");
  return named.map((one) => ({ key: one.name, label: one.name, colour: one.colour, symbol: symbolOf(one) }));
}

export class CurveChart {
  /**
   * @param {Plot} plot
   * @param {Curve} curve
   * @param {Emphasis} emphasis may change before each call of update
   */
  constructor(plot, curve, emphasis) {
    this.plot = plot;
    this.curve = curve;
    this.emphasis = emphasis;
    this.series = plot.series.filter((series) => this.isOfShape(series.points[0]));
    this.scales = this.newScales();
    /** @type {PlacedPoint[]} */
    this.placed = [];
    /** @type {number | null} */
    this.current = null;

    this.figure = new Figure(byID(curve.id), this.chartOptions(), NO_DATA, () => legendOf(this.series));
    this.figure.surface.append(this.figure.readout);
    this.spot = append(this.figure.surface, "div", "spot");
    this.listen();
  }

  /** @type {(place: number) => boolean} */
  isOfShape(place) {
    return this.curve.shape === null || this.plot.points[place].shape === this.curve.shape;
  }

  /** @returns {{x: string, y: string}} */
  figures() {
    const limited = this.curve.followsLimit ? this.emphasis.limit?.figure : undefined;
    return { x: limited ?? this.curve.x, y: this.curve.y };
  }

  /**
   * Returns the places of the points that have both figures.
   * @returns {number[]}
   */
  shown() {
    const { x, y } = this.figures();
    const { points } = this.plot;
    return [...points.keys()].filter((place) => this.isOfShape(place) && points[place].values[x] && points[place].values[y]);
  }

  /** @returns {{x: CurveScale, y: CurveScale}} */
  newScales() {
    const { x, y } = this.figures();
    const valuesOf = (/** @type {string} */ figure) => this.shown().map((place) => this.plot.points[place].values[figure]);
    return { x: new CurveScale(valuesOf(x), this.plot.axes[x].log ?? false, true), y: new CurveScale(valuesOf(y), false, false) };
  }

  /** @returns {Omit<ChartOptions, "width">} */
  chartOptions() {
    /** @type {(side: "x" | "y", size: number) => ChartAxis} */
    const axisOf = (side, size) =>
      axis({
        size,
        label: () => this.plot.axes[this.figures()[side]].title + (this.scales[side].isLog ? ", on a log scale" : ""),
        splits: (chart, _axis, _from, _to, step) => this.scales[side].ticks(step, chart.bbox.width / uPlot.pxRatio),
        values: (_, positions) => positions.map((position) => this.scales[side].label(position)),
      });

    return {
      height: 290,
      padding: [14, 14, 0, 0],
      scales: { x: { time: false, range: () => this.scales.x.range() }, y: { range: () => this.scales.y.range() } },
      axes: [axisOf("x", 24), axisOf("y", 46)],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [(chart) => drawOn(chart, (pen, area) => this.draw(chart, pen, area))] },
    };
  }

  /** @returns {void} */
  update() {
    this.scales = this.newScales();
    this.figure.chart.setData(NO_DATA);
    this.figure.chart.redraw(true, true);
  }

  /** @type {(chart: Chart, pen: CanvasRenderingContext2D, area: Box) => void} */
  draw(chart, pen, area) {
    this.placePoints(chart);
    const { winners, limit } = this.emphasis;

    pen.save();
    clipTo(pen, { ...area, left: -10, width: area.width + 10 });
    if (this.curve.frontier) {
      drawFrontier(pen, this.placed);
    }
    if (this.curve.followsLimit && limit && limit.ms !== null) {
      drawLimit(pen, area, this.pixelOf(chart, "x", limit.ms), `limit: ${exact(limit.ms)} ms`);
    }
    this.drawLines(pen);
    for (const p of this.placed) {
      this.drawOne(chart, pen, p);
    }
    pen.restore();

    for (const p of this.placed.filter(({ place }) => winners.includes(place))) {
      drawRing(pen, p);
    }
    drawLabels(pen, area, this.placed, this.inFront(), winners);
    this.figure.element.dataset.points = JSON.stringify(
      this.placed.map(({ place, x, y }) => [place, Math.round(x), Math.round(y)]),
    );
    this.showCurrent();
  }

  /** @type {(chart: Chart, side: "x" | "y", value: number | undefined) => number} */
  pixelOf(chart, side, value) {
    return chart.valToPos(this.scales[side].position(value ?? NaN), side);
  }

  /** @type {(chart: Chart) => void} */
  placePoints(chart) {
    const { x, y } = this.figures();
    const seriesOf = new Map(this.series.flatMap((series) => series.points.map((place) => [place, series])));
    this.placed = this.shown().map((place) => {
      const point = this.plot.points[place];
      const series = seriesOf.get(place);
      return {
        place,
        point,
        series,
        x: this.pixelOf(chart, "x", point.values[x].mean),
        y: this.pixelOf(chart, "y", point.values[y].mean),
      };
    });
    this.placed.sort((a, b) => a.x - b.x || b.y - a.y);
  }

  /** @type {(series: Series | undefined) => boolean} */
  isInFront(series) {
    const picked = this.emphasis.series;
    return series?.name === picked || !this.series.some(({ name }) => name === picked);
  }

  /** @returns {PlacedPoint[]} */
  inFront() {
    return this.placed.filter((p) => this.isInFront(p.series));
  }

  /** @type {(pen: CanvasRenderingContext2D) => void} */
  drawLines(pen) {
    const byPlace = new Map(this.placed.map((p) => [p.place, p]));
    for (const series of this.series) {
      pen.globalAlpha = this.isInFront(series) ? 0.7 : 0.1;
      const points = series.points.flatMap((place) => byPlace.get(place) ?? []);
      drawSeriesLine(pen, series, points);
    }
  }

  /** @type {(chart: Chart, pen: CanvasRenderingContext2D, p: PlacedPoint) => void} */
  drawOne(chart, pen, p) {
    const x = p.point.values[this.figures().x];
    const y = p.point.values[this.figures().y];
    const misses = this.emphasis.meets[p.place] === false;
    pen.globalAlpha = (this.isInFront(p.series) ? 1 : 0.15) * (misses ? 0.45 : 1);

    const isSingledOut = p.series?.name === this.emphasis.series || this.emphasis.winners.includes(p.place);
    if (isSingledOut || this.placed.length <= MAX_WITH_INTERVALS) {
      const xEnds = [x.low, x.high].map((end) => this.pixelOf(chart, "x", end));
      const yEnds = [y.low, y.high].map((end) => this.pixelOf(chart, "y", end));
      drawIntervals(pen, p, xEnds, yEnds);
    }
    drawPoint(pen, p, misses ? 2.5 : 4, Boolean(x.estimate || y.estimate));
  }

  /** @returns {void} */
  listen() {
    const { surface } = this.figure;
    /** @type {(event: PointerEvent) => void} */
    const readNearest = (event) => {
      const { x, y } = placeOnSurface(event, surface);
      const distance = (/** @type {PlacedPoint} */ p) => Math.hypot(p.x - x, p.y - y);
      this.read(this.inFront().toSorted((a, b) => distance(a) - distance(b))[0]?.place ?? null);
    };
    surface.addEventListener("pointermove", readNearest);
    surface.addEventListener("pointerdown", readNearest);
    surface.addEventListener("blur", () => this.read(null));
    surface.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse" && document.activeElement !== surface) {
        this.read(null);
      }
    });

    const [back, on] = [() => this.step(-1), () => this.step(1)];
    listenForKeys(surface, { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on, Escape: () => this.read(null) });
  }

  /** @type {(direction: number) => void} */
  step(direction) {
    const points = this.inFront();
    const now = points.findIndex((p) => p.place === this.current);
    this.read(points.at(now < 0 ? 0 : (now + direction) % points.length)?.place ?? null);
  }

  /** @type {(place: number | null) => void} */
  read(place) {
    this.current = place;
    this.showCurrent();
  }

  /**
   * Also reads the points that the current one hides.
   * @returns {void}
   */
  showCurrent() {
    const current = this.placed.find((p) => p.place === this.current);
    this.spot.hidden = !current;
    this.figure.readout.textContent = "";
    if (!current) {
      return;
    }

    this.spot.style.left = `${current.x}px`;
    this.spot.style.top = `${current.y}px`;
    this.figure.readout.classList.toggle("above", current.y > this.figure.surface.clientHeight / 2);
    const hidden = this.inFront().filter((p) => p !== current && Math.hypot(p.x - current.x, p.y - current.y) < SAME_SPOT / 2);
    const together = [current, ...hidden].slice(0, MAX_READ_TOGETHER);
    this.figure.readout.textContent = together.map((p) => this.describe(p)).join("\n");
  }

  /** @type {(p: PlacedPoint) => string} */
  describe({ point, place, series }) {
    const traits = [point.invalid ? "not valid" : howMany(point.repeats, "repeat")];
    if (this.curve.shape === null && this.series.length > 1 && series) {
      traits.unshift(series.name);
    }
    if (this.emphasis.meets[place] === false) {
      traits.push("misses a limit");
    }

    const { x, y } = this.figures();
    const figures = [y, x].filter((figure) => !this.plot.axes[figure].log); // its name has its load
    const values = figures.map((figure) => `${describeMean(point.values[figure])} ${this.plot.axes[figure].title}`);
    return `${point.config ? `${point.config} at ` : ""}${point.name} (${traits.join(", ")}): ${values.join("; ")}`;
  }
}

/** @type {(value: Value) => string} */
function describeMean({ mean, low, high, estimate }) {
  const text = (estimate ? "≈" : "") + exact(mean);
  if (low === undefined) {
    return text;
  }
  return high === undefined ? `${text} (${fourDigits(low)} or more)` : `${text} (${fourDigits(low)} to ${fourDigits(high)})`;
}
