// A curve: one figure of each point against another.

import { drawLabels } from "./curvelabels.js";
import { drawFrontier, drawIntervals, drawLimit, drawPoint, drawRing, drawSeriesLine, symbolOf } from "./curvemarks.js";
import { CurveReader } from "./curvereader.js";
import { CurveScale } from "./curvescale.js";
import { byID } from "./dom.js";
import { axis, clipTo, drawOn, Figure } from "./figure.js";
import { exact } from "./format.js";

/** uPlot draws only the axes, and needs some data to do so. */
const NO_DATA = /** @type {ChartData} */ ([
  [0, 1],
  [0, 1],
]);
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

    this.figure = new Figure(byID(curve.id), this.chartOptions(), NO_DATA, () => legendOf(this.series));
    this.reader = new CurveReader(this);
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

    const drawn = this.placed.map(({ place, x, y }) => [place, Math.round(x), Math.round(y)]);
    this.figure.element.dataset.points = JSON.stringify(drawn);
    this.reader.show();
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
}
