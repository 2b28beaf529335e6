// What a timeline shows beside its lines: the windows, and each worker's outages and restarts.

import { clipTo, drawOn, strokeThrough, writeWithHalo } from "./figure.js";
import { canvasColour, themed } from "./theme.js";

const LABEL_HEIGHT = 13;
/** A label may reach into the padding at the right of a chart. */
const LABEL_OVERHANG = 20;
const MAX_MARK_LABELS = 4;

/**
 * Returns the part of the plot's area between two times, which may be empty.
 * @type {(chart: Chart, area: Box, from: number, to: number) => Box}
 */
function band(chart, area, from, to) {
  const left = Math.max(chart.valToPos(from, "x"), 0);
  const right = Math.min(chart.valToPos(to, "x"), area.width);
  return { left, top: 0, width: right - left, height: area.height };
}

/** @type {(pen: CanvasRenderingContext2D, box: Box, gap: number, slant: number) => void} */
function hatch(pen, box, gap, slant) {
  pen.save();
  clipTo(pen, box);
  for (let x = box.left - box.height; x < box.left + box.width + box.height; x += gap) {
    strokeThrough(pen, [x, box.height], [x + slant * box.height, 0]);
  }
  pen.restore();
}

/** @type {(chart: Chart, windows: Span[]) => void} */
export function drawWindows(chart, windows) {
  drawOn(chart, (pen, area) => {
    const shown = windows
      .map((span) => ({ span, box: band(chart, area, span.from ?? NaN, span.to ?? NaN) }))
      .filter(({ box }) => box.width > 0)
      .sort((a, b) => a.box.left - b.box.left);

    for (const [place, { span, box }] of shown.entries()) {
      shadeWindow(pen, span, box, place % 2 === 1);

      const room = (shown[place + 1]?.box.left ?? area.width + LABEL_OVERHANG) - box.left;
      pen.fillStyle = themed(span.doubt ? "bad" : "muted");
      pen.fillText(windowLabel(pen, span, room) ?? "", box.left, -LABEL_HEIGHT);
    }
  });
}

/**
 * Neighbours are shaded differently, so that their bound shows.
 * @type {(pen: CanvasRenderingContext2D, span: Span, box: Box, isDarker: boolean) => void}
 */
function shadeWindow(pen, span, box, isDarker) {
  pen.save();
  pen.globalAlpha = isDarker ? 0.15 : 0.08;
  pen.fillStyle = themed("muted");
  pen.fillRect(box.left, 0, box.width, box.height);

  if (span.doubt) {
    pen.globalAlpha = 0.25;
    pen.strokeStyle = themed("bad");
    hatch(pen, box, 14, -1);
  }
  pen.restore();
}

/**
 * Returns the longest that fits.
 * @type {(pen: CanvasRenderingContext2D, span: Span, width: number) => string | undefined}
 */
function windowLabel(pen, span, width) {
  const load = span.name.split(" ")[0];
  const labels = span.doubt ? [`${span.name}: ${span.doubt}`, `✖ ${span.name}`, `✖ ${load}`, "✖"] : [span.name, load];
  return labels.find((label) => pen.measureText(label).width < width);
}

/** @type {(chart: Chart, marks: Mark[], colourOf: (subject: string) => number) => void} */
export function drawMarks(chart, marks, colourOf) {
  drawOn(chart, (pen, area) => {
    /** @type {{mark: Mark, left: number}[]} */
    const inSight = [];
    for (const mark of marks) {
      const box = band(chart, area, mark.from, mark.to ?? mark.from);
      if (box.width >= 0) {
        pen.strokeStyle = canvasColour(colourOf(mark.subject));
        drawMark(pen, mark, box);
        inSight.push({ mark, left: box.left });
      }
    }

    for (const [row, { mark, left }] of inSight.slice(0, MAX_MARK_LABELS).entries()) {
      const label = `${mark.subject}: ${mark.to === null ? "restart" : "no metrics"}`;
      const x = Math.max(Math.min(left + 4, area.width - pen.measureText(label).width), 0);
      pen.fillStyle = themed("ink");
      writeWithHalo(pen, label, x, 2 + row * LABEL_HEIGHT);
    }
  });
}

/** @type {(pen: CanvasRenderingContext2D, mark: Mark, box: Box) => void} */
function drawMark(pen, mark, box) {
  pen.save();
  if (mark.to === null) {
    pen.lineWidth = 2;
    pen.setLineDash([5, 3]);
    strokeThrough(pen, [box.left, 0], [box.left, box.height]);
  } else {
    pen.globalAlpha = 0.55;
    pen.strokeRect(box.left, 0, Math.max(box.width, 1), box.height);
    hatch(pen, box, 7, 1);
  }
  pen.restore();
}
