// What the charts over one axis share: the stretch that is shown, the place that is read, and the worker or GPU that is picked.

import { clamp } from "./clamp.js";
import { appendButton } from "./dom.js";

const ZOOM_STEP = 2;

/**
 * @typedef {object} Cursor
 * @property {number} x
 * @property {Line | null} line the one that the reader points at
 * @property {number[]} xs those of the chart that set it
 * @property {number} index its place among those
 */

/** @type {(line: Line, subject: string | null) => boolean} */
export function belongsTo(line, subject) {
  return line.subject === subject || line.worker === subject;
}

/** Fires "range", "cursor" and "subject" when each changes. */
export class TimeView extends EventTarget {
  /**
   * @param {number} start
   * @param {number} end
   * @param {number} shortest the least that can be shown
   */
  constructor(start, end, shortest) {
    super();
    this.start = start;
    this.end = Math.max(end, start + shortest);
    this.shortest = shortest;

    this.from = this.start;
    this.to = this.end;
    /** @type {Cursor | null} */
    this.cursor = null;
    /** @type {string | null} */
    this.subject = null;
  }

  /** @type {(from: number, to: number) => void} */
  show(from, to) {
    const length = clamp(to - from, this.shortest, this.end - this.start);
    this.from = clamp((from + to - length) / 2, this.start, this.end - length);
    this.to = this.from + length;
    this.dispatchEvent(new Event("range"));
  }

  /** @type {() => void} */
  showAll() {
    this.show(this.start, this.end);
  }

  /**
   * Zooms in by a factor, about the cursor if that is in sight.
   * @type {(factor: number) => void}
   */
  zoom(factor) {
    const centre = this.cursor && this.holds(this.cursor.x) ? this.cursor.x : (this.from + this.to) / 2;
    this.show(centre - (centre - this.from) / factor, centre + (this.to - centre) / factor);
  }

  /** @type {() => void} */
  zoomIn() {
    this.zoom(ZOOM_STEP);
  }

  /** @type {() => void} */
  zoomOut() {
    this.zoom(1 / ZOOM_STEP);
  }

  /**
   * Moves by a share of what is shown.
   * @type {(share: number) => void}
   */
  pan(share) {
    const distance = share * (this.to - this.from);
    this.show(this.from + distance, this.to + distance);
  }

  /** @type {(x: number) => boolean} */
  holds(x) {
    return this.from <= x && x <= this.to;
  }

  /** @type {(cursor: Cursor | null) => void} */
  point(cursor) {
    this.cursor = cursor;
    this.dispatchEvent(new Event("cursor"));
  }

  /** @type {(subject: string | null) => void} */
  pick(subject) {
    this.subject = subject;
    this.dispatchEvent(new Event("subject"));
  }

  /** @type {() => void} */
  reset() {
    this.pick(null);
    this.showAll();
  }
}

/**
 * Takes a function that gives the view, which may be replaced.
 * @type {(parent: HTMLElement, view: () => TimeView) => void}
 */
export function appendZoomButtons(parent, view) {
  appendButton(parent, "+", () => view().zoomIn(), "Zoom in");
  appendButton(parent, "−", () => view().zoomOut(), "Zoom out");
  appendButton(parent, "←", () => view().pan(-0.5), "Earlier");
  appendButton(parent, "→", () => view().pan(0.5), "Later");
  appendButton(parent, "All", () => view().reset(), "Show all");
}
