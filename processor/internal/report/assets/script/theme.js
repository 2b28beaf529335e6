// The colours of charts, which follow the reader's theme, and the preparation of a print.

import { findAll } from "./dom.js";

const PALETTE_SIZE = 10;
const GOLDEN_ANGLE = 137.508;

/** @type {Map<string, string>} */
const themeValues = new Map();

/** Fires "change" when charts must be drawn again. */
export const themeEvents = new EventTarget();

/**
 * Returns a value of theme.css.
 * @type {(name: string) => string}
 */
export function themed(name) {
  const value = themeValues.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  themeValues.set(name, value);
  return value;
}

/**
 * Gives each number a colour of its own, as CSS that follows the theme by itself.
 * @type {(number: number) => string}
 */
export function cssColour(number) {
  return number < PALETTE_SIZE ? `var(--c${number})` : `hsl(${(number * GOLDEN_ANGLE) % 360} 65% var(--lightness))`;
}

/**
 * Gives the same colour for a canvas.
 * @type {(number: number) => string}
 */
export function canvasColour(number) {
  return cssColour(number).replace(/var\(--(\w+)\)/, (_, name) => themed(name));
}

/** @type {() => boolean} */
export function isPrinting() {
  return document.documentElement.classList.contains("printing");
}

/** @type {() => void} */
function announceTheme() {
  themeValues.clear();
  themeEvents.dispatchEvent(new Event("change"));
}

/** @type {HTMLElement[]} */
let openedForPrint = [];

/**
 * Paper is light, and nobody can open a folded table on it.
 * @type {(printing: boolean) => void}
 */
function setPrinting(printing) {
  if (printing === isPrinting()) {
    return;
  }

  if (printing) {
    openedForPrint = findAll("details:not([open])");
  }
  for (const details of openedForPrint) {
    details.toggleAttribute("open", printing);
  }
  document.documentElement.classList.toggle("printing", printing);
  announceTheme();
}

/** @type {() => void} */
export function followTheme() {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", announceTheme);
  matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
}
