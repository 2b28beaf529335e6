// What all charts share: a uPlot canvas in a figure, which follows the page's width and theme, a readout, and a button to save it.

import { append, appendButton, find } from "./dom.js";
import { tick } from "./format.js";
import { savePicture } from "./picture.js";
import { isPrinting, themed, themeEvents } from "./theme.js";

const PRINT_WIDTH = 400;

/** @type {(size?: number, weight?: string) => string} */
export function font(size = 11, weight = "") {
  return `${weight} ${size}px system-ui, sans-serif`.trim();
}

/** @type {(more?: ChartAxis) => ChartAxis} */
export function axis(more = {}) {
  const rule = { stroke: () => themed("rule"), width: 1 };
  return {
    grid: rule,
    ticks: { ...rule, size: 4 },
    stroke: () => themed("muted"),
    font: font(),
    labelFont: font(12),
    labelSize: 18,
    values: (_, ticks) => ticks.map(tick),
    ...more,
  };
}

export class Figure {
  /**
   * @param {HTMLElement} element
   * @param {Omit<ChartOptions, "width">} options
   * @param {ChartData} data
   * @param {() => LegendEntry[]} legend gives that of its picture
   */
  constructor(element, options, data, legend) {
    this.element = element;
    this.caption = find("figcaption", HTMLElement, element);
    this.chart = new uPlot(
      { ...options, width: element.clientWidth, legend: { show: false }, cursor: { show: false } },
      data,
      element,
    );

    this.surface = this.chart.over;
    this.surface.tabIndex = 0;
    this.surface.role = "application";
    this.surface.ariaLabel = `${this.caption.textContent}: a chart, which the arrow keys read`;

    this.readout = append(element, "p", "readout");
    this.surface.addEventListener("focus", () => this.readout.setAttribute("aria-live", "polite"));
    this.surface.addEventListener("blur", () => this.readout.removeAttribute("aria-live"));

    const save = () => savePicture(this.chart.ctx.canvas, this.caption.textContent, legend());
    appendButton(element, "Save", save, "Save this chart as a picture").className = "save";

    this.ended = new AbortController();
    themeEvents.addEventListener("change", () => this.resize(), { signal: this.ended.signal });
    this.sizeObserver = new ResizeObserver(() => requestAnimationFrame(() => this.followWidth()));
    this.sizeObserver.observe(element);
  }

  /** @returns {void} */
  followWidth() {
    if (!this.ended.signal.aborted && !isPrinting() && this.chart.width !== this.element.clientWidth) {
      this.resize();
    }
  }

  /** @returns {void} */
  resize() {
    const width = isPrinting() ? PRINT_WIDTH : this.element.clientWidth;
    this.chart.batch(() => this.chart.setSize({ width, height: this.chart.height }));
  }

  /**
   * Leaves the element as it was.
   * @returns {void}
   */
  remove() {
    this.ended.abort();
    this.sizeObserver.disconnect();
    this.chart.destroy();
    this.element.replaceChildren(this.caption);
  }
}

/**
 * Lets something draw in CSS pixels, from the corner of the plot's area, as uPlot's valToPos and the pointer count.
 * @type {(chart: Chart, draw: (pen: CanvasRenderingContext2D, area: Box) => void) => void}
 */
export function drawOn(chart, draw) {
  const { ctx: pen, bbox } = chart;
  const ratio = uPlot.pxRatio;

  pen.save();
  pen.setTransform(ratio, 0, 0, ratio, bbox.left, bbox.top);
  pen.setLineDash([]);
  pen.lineWidth = 1;
  pen.font = font();
  pen.textAlign = "left";
  pen.textBaseline = "top";
  draw(pen, { left: 0, top: 0, width: bbox.width / ratio, height: bbox.height / ratio });
  pen.restore();
}

/** @type {(pen: CanvasRenderingContext2D, box: Box) => void} */
export function clipTo(pen, box) {
  pen.beginPath();
  pen.rect(box.left, box.top, box.width, box.height);
  pen.clip();
}

/** @type {(pen: CanvasRenderingContext2D, ...corners: [number, number][]) => void} */
export function strokeThrough(pen, ...corners) {
  pen.beginPath();
  for (const [x, y] of corners) {
    pen.lineTo(x, y);
  }
  pen.stroke();
}

/**
 * Writes text that stays legible over lines.
 * @type {(pen: CanvasRenderingContext2D, text: string, x: number, y: number) => void}
 */
export function writeWithHalo(pen, text, x, y) {
  pen.save();
  pen.setLineDash([]);
  pen.strokeStyle = themed("paper");
  pen.lineWidth = 3;
  pen.lineJoin = "round";
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  pen.restore();
}

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number) => void} */
export function drawCross(pen, x, y) {
  const arm = 4;
  pen.strokeStyle = themed("bad");
  pen.lineWidth = 2;
  strokeThrough(pen, [x - arm, y - arm], [x + arm, y + arm]);
  strokeThrough(pen, [x - arm, y + arm], [x + arm, y - arm]);
}
