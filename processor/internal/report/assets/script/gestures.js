// The mouse, fingers and keys on a chart over time.

/** @import { TimeCursor } from "./timecursor.js" */

import { clamp } from "./clamp.js";
import { append } from "./dom.js";

/** A shorter drag, in pixels, is a click that slipped. */
const LEAST_DRAG = 12;

/** @type {(cursor: TimeCursor) => void} */
export function listenForGestures(cursor) {
  const { view } = cursor;
  const { surface } = cursor.figure;
  const touch = new Touching(cursor);

  surface.addEventListener("pointerdown", (event) => touch.press(event));
  surface.addEventListener("pointermove", (event) => touch.move(event));
  surface.addEventListener("pointerup", (event) => touch.release(event));
  surface.addEventListener("pointercancel", () => touch.cancel());
  surface.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") {
      view.point(null);
    }
  });
  surface.addEventListener("dblclick", () => view.showAll());

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => cursor.step(-1),
    ArrowRight: () => cursor.step(1),
    ArrowUp: () => cursor.switchLine(-1),
    ArrowDown: () => cursor.switchLine(1),
    "+": () => view.zoomIn(),
    "=": () => view.zoomIn(),
    "-": () => view.zoomOut(),
    0: () => view.showAll(),
    Escape: () => view.reset(),
  };
  listenForKeys(surface, keys);
}

/**
 * Leaves the browser its own shortcuts.
 * @type {(element: HTMLElement, keys: Record<string, () => void>) => void}
 */
export function listenForKeys(element, keys) {
  element.addEventListener("keydown", (event) => {
    if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      keys[event.key]();
    }
  });
}

/** @type {(event: PointerEvent, surface: HTMLElement) => {x: number, y: number}} */
export function placeOnSurface(event, surface) {
  const box = surface.getBoundingClientRect();
  return { x: clamp(event.clientX - box.left, 0, box.width), y: event.clientY - box.top };
}

/** The pointers that are down on a chart. One drags out a stretch to zoom to, and two pinch. */
class Touching {
  /** @param {TimeCursor} cursor */
  constructor(cursor) {
    this.cursor = cursor;
    this.surface = cursor.figure.surface;
    this.selection = append(this.surface, "div", "selection");
    /**
     * Each has the place where it came down, the time there, and the place where it is.
     * @type {Map<number, {startX: number, time: number, x: number}>}
     */
    this.pointers = new Map();
  }

  /** @type {(event: PointerEvent) => void} */
  press(event) {
    if (event.button !== 0) {
      return;
    }

    const { x, y } = placeOnSurface(event, this.surface);
    this.surface.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, { startX: x, time: this.cursor.timeAt(x), x });
    this.cursor.pointAt(x, y);
  }

  /** @type {(event: PointerEvent) => void} */
  move(event) {
    const { x, y } = placeOnSurface(event, this.surface);
    const pointer = this.pointers.get(event.pointerId);
    if (pointer) {
      pointer.x = x;
    }

    if (this.pointers.size > 1) {
      this.pinch();
      return;
    }
    this.cursor.pointAt(x, y);
    if (pointer) {
      this.select(pointer.startX, x);
    }
  }

  /**
   * Keeps each finger on the time where it came down.
   * @type {() => void}
   */
  pinch() {
    const [first, second] = this.pointers.values();
    const timePerPixel = (second.time - first.time) / (second.x - first.x);
    this.select(0, 0);

    if (timePerPixel > 0 && Math.abs(second.x - first.x) >= LEAST_DRAG) {
      const from = first.time - timePerPixel * first.x;
      this.cursor.view.show(from, from + timePerPixel * this.surface.clientWidth);
    }
  }

  /** @type {(event: PointerEvent) => void} */
  release(event) {
    const pointer = this.pointers.get(event.pointerId);
    if (pointer && this.pointers.size === 1 && Math.abs(pointer.x - pointer.startX) >= LEAST_DRAG) {
      const time = this.cursor.timeAt(pointer.x);
      this.cursor.view.show(Math.min(pointer.time, time), Math.max(pointer.time, time));
    }
    this.cancel();
  }

  /** @type {() => void} */
  cancel() {
    this.pointers.clear();
    this.select(0, 0);
  }

  /** @type {(fromX: number, toX: number) => void} */
  select(fromX, toX) {
    const width = Math.abs(toX - fromX);
    this.selection.style.left = `${Math.min(fromX, toX)}px`;
    this.selection.style.width = `${width >= LEAST_DRAG ? width : 0}px`;
  }
}
