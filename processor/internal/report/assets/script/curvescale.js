// The axes of a curve. They start at 0, unless their values span so much that only a logarithm keeps the small ones apart.

import { tick } from "./format.js";

const LOG_FROM_RATIO = { load: 6, other: 40 };
const LOG_TICK_SPACE = 34;

export class CurveScale {
  /**
   * @param {Value[]} values
   * @param {boolean} isLoad
   * @param {boolean} mayBeLog
   */
  constructor(values, isLoad, mayBeLog) {
    this.means = values.map((value) => value.mean).sort((a, b) => a - b);
    this.least = this.means[0] ?? 0;
    this.most = this.means.at(-1) || 1;
    this.isLoad = isLoad;
    this.isLog = mayBeLog && this.least > 0 && this.most / this.least >= LOG_FROM_RATIO[isLoad ? "load" : "other"];

    // The interval of two repeats may be so wide that the points would shrink to nothing.
    this.highest = Math.min(Math.max(this.most, ...values.map((value) => value.high ?? 0)), 1.4 * this.most);
  }

  /**
   * Returns where a value lies on uPlot's scale, which is always linear.
   * @type {(value: number) => number}
   */
  position(value) {
    return this.isLog ? Math.log10(Math.max(value, this.least / 100)) : value;
  }

  /** @returns {[number, number]} */
  range() {
    if (!this.isLog) {
      return [0, 1.1 * this.highest];
    }
    const margin = Math.log10(this.most / this.least) / 12;
    return [this.position(this.least) - margin, this.position(this.highest) + margin];
  }

  /**
   * Takes the step that uPlot chose for a linear scale, and the axis's length in pixels.
   * @type {(step: number, pixels: number) => number[]}
   */
  ticks(step, pixels) {
    const [from, to] = this.range();
    if (!this.isLog) {
      return Array.from({ length: Math.floor(to / step) + 1 }, (_, n) => n * step);
    }

    const powers = Array.from({ length: Math.ceil(to - from) + 1 }, (_, n) => 10 ** (Math.floor(from) + n));
    const wanted = this.isLoad ? this.means : powers.flatMap((power) => [power, 2 * power, 5 * power]);

    const ticks = [];
    for (const position of wanted.map((value) => this.position(value))) {
      const space = ((position - (ticks.at(-1) ?? -Infinity)) / (to - from)) * pixels;
      if (position >= from && position <= to && space >= LOG_TICK_SPACE) {
        ticks.push(position);
      }
    }
    return ticks;
  }

  /** @type {(position: number) => string} */
  label(position) {
    return tick(this.isLog ? 10 ** position : position);
  }
}
