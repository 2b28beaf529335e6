// The controls that move a limit on a latency.

import { byID, find } from "./dom.js";
import { exact } from "./format.js";

/** The slider stops at the numbers of two digits between these shares of the least and the greatest mean. */
const SLIDER_REACH = { below: 0.7, above: 1.3 };

export class LimitControls {
  /**
   * @param {CampaignData} campaign
   * @param {(limit: MovableLimit, ms: Maybe) => void} onMove
   */
  constructor(campaign, onMove) {
    this.campaign = campaign;
    this.onMove = onMove;
    this.menu = find("#limit-figure", HTMLSelectElement);
    this.slider = find("#limit-slider", HTMLInputElement);
    this.field = find("#limit-value", HTMLInputElement);
    /**
     * The slider has one more, which is no limit.
     * @type {number[]}
     */
    this.stops = [];

    for (const limit of campaign.limits) {
      this.menu.add(new Option(latencyName(campaign.plot, limit), limit.figure));
    }
    this.menu.addEventListener("change", () => this.reset());
    this.slider.addEventListener("input", () => this.slide());
    this.field.addEventListener("input", () => this.type());
    byID("limit-reset").addEventListener("click", () => this.reset());
    this.reset();
  }

  /** @returns {MovableLimit} */
  limit() {
    return this.campaign.limits[this.menu.selectedIndex];
  }

  /** @returns {void} */
  reset() {
    const { figure, given } = this.limit();
    const means = this.campaign.plot.points.map((point) => point.values[figure]?.mean).filter((mean) => mean > 0);
    this.stops = stopsBetween(SLIDER_REACH.below * Math.min(...means), SLIDER_REACH.above * Math.max(...means));
    this.slider.max = String(this.stops.length);

    this.field.value = given === null ? "" : String(toMilliseconds(given));
    this.type();
  }

  /** @returns {void} */
  slide() {
    this.field.value = String(this.stops[this.slider.valueAsNumber] ?? "");
    this.announce();
  }

  /** @returns {void} */
  type() {
    const stop = this.stops.findIndex((ms) => ms >= this.field.valueAsNumber);
    this.slider.value = String(stop < 0 ? this.stops.length : stop);
    this.announce();
  }

  /** @returns {void} */
  announce() {
    const ms = this.field.value === "" ? null : Math.max(this.field.valueAsNumber, 0);
    this.slider.ariaValueText = ms === null ? "no limit" : `${exact(ms)} ms`;
    this.onMove(this.limit(), ms);
  }
}

/** @type {(plot: Plot, limit: MovableLimit) => string} */
export function latencyName(plot, limit) {
  return plot.axes[limit.figure].title.replace(" (ms)", "");
}

/** @type {(seconds: number) => number} */
export function toMilliseconds(seconds) {
  return Number((1000 * seconds).toPrecision(15));
}

/**
 * Returns round numbers, each 2% to 10% above the one before.
 * @type {(least: number, most: number) => number[]}
 */
function stopsBetween(least, most) {
  const stops = [];
  for (let power = Math.floor(Math.log10(least)) - 1; 10 ** (power + 1) <= most; power++) {
    for (let digits = 10; digits < 100; digits += digits < 50 ? 1 : 2) {
      stops.push(Number(`${digits}e${power}`));
    }
  }
  return stops.filter((stop) => stop >= least && stop <= most);
}
