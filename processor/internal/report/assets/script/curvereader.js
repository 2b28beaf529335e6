// Reading a curve's points exactly, by the pointer, a tap or the arrow keys.

/** @import { CurveChart } from "./curve.js" */

import { SAME_SPOT } from "./curvelabels.js";
import { append } from "./dom.js";
import { exact, fourDigits, howMany, pointName } from "./format.js";
import { listenForKeys, placeOnSurface } from "./gestures.js";

const MAX_READ_TOGETHER = 3;

export class CurveReader {
  /** @param {CurveChart} chart */
  constructor(chart) {
    this.chart = chart;
    this.figure = chart.figure;
    /**
     * The place of the point that is read.
     * @type {number | null}
     */
    this.current = null;

    this.figure.surface.append(this.figure.readout);
    this.spot = append(this.figure.surface, "div", "spot");
    this.listen();
  }

  /** @returns {void} */
  listen() {
    const { surface } = this.figure;
    /** @type {(event: PointerEvent) => void} */
    const readNearest = (event) => {
      const { x, y } = placeOnSurface(event, surface);
      const distance = (/** @type {PlacedPoint} */ p) => Math.hypot(p.x - x, p.y - y);
      const [nearest] = this.chart.inFront().toSorted((a, b) => distance(a) - distance(b));
      this.read(nearest?.place ?? null);
    };
    surface.addEventListener("pointermove", readNearest);
    surface.addEventListener("pointerdown", readNearest);
    surface.addEventListener("blur", () => this.read(null));
    surface.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse" && document.activeElement !== surface) {
        this.read(null);
      }
    });

    listenForKeys(surface, {
      ArrowLeft: () => this.step(-1),
      ArrowDown: () => this.step(-1),
      ArrowRight: () => this.step(1),
      ArrowUp: () => this.step(1),
      Escape: () => this.read(null),
    });
  }

  /** @type {(direction: number) => void} */
  step(direction) {
    const points = this.chart.inFront();
    const now = points.findIndex((p) => p.place === this.current);
    const next = now < 0 ? 0 : (now + direction) % points.length;
    this.read(points.at(next)?.place ?? null);
  }

  /** @type {(place: number | null) => void} */
  read(place) {
    this.current = place;
    this.show();
  }

  /**
   * Also reads the points that the current one hides.
   * @returns {void}
   */
  show() {
    const current = this.chart.placed.find((p) => p.place === this.current);
    this.spot.hidden = !current;
    this.figure.readout.textContent = "";
    if (!current) {
      return;
    }

    this.spot.style.left = `${current.x}px`;
    this.spot.style.top = `${current.y}px`;
    this.figure.readout.classList.toggle("above", current.y > this.figure.surface.clientHeight / 2);
    const hidden = this.chart
      .inFront()
      .filter((p) => p !== current && Math.hypot(p.x - current.x, p.y - current.y) < SAME_SPOT / 2);
    const together = [current, ...hidden].slice(0, MAX_READ_TOGETHER);
    this.figure.readout.textContent = together.map((p) => this.describe(p)).join("\n");
  }

  /** @type {(p: PlacedPoint) => string} */
  describe({ point, place, series }) {
    const traits = [point.invalid ? "not valid" : howMany(point.repeats, "repeat")];
    if (this.chart.curve.shape === null && this.chart.series.length > 1 && series) {
      traits.unshift(series.name);
    }
    if (this.chart.emphasis.meets[place] === false) {
      traits.push("misses a limit");
    }

    const { x, y } = this.chart.figures();
    const figures = [y, x].filter((figure) => !this.chart.plot.axes[figure].log); // its name has its load
    const values = figures.map((figure) => `${describeMean(point.values[figure])} ${this.chart.plot.axes[figure].title}`);
    return `${pointName(point)} (${traits.join(", ")}): ${values.join("; ")}`;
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
