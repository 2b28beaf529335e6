// The curves of a page, and their legends.

import { CurveChart, legendOf } from "./curve.js";
import { appendLegend } from "./legend.js";

export class Curves {
  /** @param {Plot} plot */
  constructor(plot) {
    /** @type {Emphasis} */
    this.emphasis = { winners: [], meets: [], series: null, limit: null };
    this.charts = plot.curves.map((curve) => new CurveChart(plot, curve, this.emphasis));
    /** @type {((picked: string | null) => void)[]} */
    this.legends = [];
  }

  /** @type {(parent: HTMLElement, series: Series[]) => void} */
  addLegend(parent, series) {
    this.legends.push(appendLegend(parent, legendOf(series), (name) => this.emphasize({ series: name })));
  }

  /** @type {(changes: Partial<Emphasis>) => void} */
  emphasize(changes) {
    Object.assign(this.emphasis, changes);
    for (const showPicked of this.legends) {
      showPicked(this.emphasis.series);
    }
    for (const chart of this.charts) {
      chart.update();
    }
  }

  /**
   * Reads a point on one curve.
   * @type {(id: string, place: number) => void}
   */
  read(id, place) {
    this.emphasize({ series: null });
    this.charts.find((chart) => chart.curve.id === id)?.reader.read(place);
  }
}
