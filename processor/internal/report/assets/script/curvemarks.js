// The strokes of a curve: its frontier, its limit, its lines, and each point with its intervals.

import { clamp } from "./clamp.js";
import { drawCross, strokeThrough, writeWithHalo } from "./figure.js";
import { canvasColour, themed } from "./theme.js";

/** A series has its shape beside its colour. The first of these has no corners. */
const SHAPES = [
  { symbol: "●", corners: 0, turn: 0 },
  { symbol: "■", corners: 4, turn: Math.PI / 4 },
  { symbol: "▲", corners: 3, turn: -Math.PI / 2 },
  { symbol: "◆", corners: 4, turn: 0 },
  { symbol: "▼", corners: 3, turn: Math.PI / 2 },
];

/** @type {(series: Series) => string} */
export function symbolOf(series) {
  return SHAPES[series.style % SHAPES.length].symbol;
}

/** @type {(points: PlacedPoint[]) => [number, number][]} */
function cornersOf(points) {
  return points.map((p) => [p.x, p.y]);
}

/** @type {(pen: CanvasRenderingContext2D, points: PlacedPoint[]) => void} */
export function drawFrontier(pen, points) {
  const frontier = points.filter((p) => p.point.frontier).sort((a, b) => a.x - b.x || a.y - b.y);
  pen.save();
  pen.globalAlpha = 0.2;
  pen.strokeStyle = themed("muted");
  pen.lineWidth = 16;
  pen.lineCap = "round";
  pen.lineJoin = "round";
  if (frontier.length > 0) {
    strokeThrough(pen, [frontier[0].x - 0.1, frontier[0].y], ...cornersOf(frontier)); // a single point has a band too
  }
  pen.restore();
}

/**
 * Shades what lies beyond a limit.
 * @type {(pen: CanvasRenderingContext2D, area: Box, limitX: number, label: string) => void}
 */
export function drawLimit(pen, area, limitX, label) {
  const x = clamp(limitX, 0, area.width);
  pen.save();
  pen.fillStyle = themed("bad");
  pen.strokeStyle = themed("bad");
  pen.setLineDash([5, 3]);
  if (x === limitX) {
    strokeThrough(pen, [x, 0], [x, area.height]);
  }
  writeWithHalo(pen, label, Math.min(x + 4, area.width - pen.measureText(label).width), area.height - 14);

  pen.globalAlpha = 0.07;
  pen.fillRect(x, 0, area.width - x, area.height);
  pen.restore();
}

/** @type {(pen: CanvasRenderingContext2D, series: Series, points: PlacedPoint[]) => void} */
export function drawSeriesLine(pen, series, points) {
  pen.strokeStyle = canvasColour(series.colour);
  pen.lineWidth = 1.5;
  strokeThrough(pen, ...cornersOf(points));
}

/**
 * Takes the ends of a point's intervals. An end that is unknown is NaN, and is not drawn.
 * @type {(pen: CanvasRenderingContext2D, p: PlacedPoint, xEnds: number[], yEnds: number[]) => void}
 */
export function drawIntervals(pen, p, xEnds, yEnds) {
  const cap = 3;
  pen.strokeStyle = canvasColour(p.series?.colour ?? 0);
  pen.lineWidth = 1;
  for (const x of xEnds.filter(Number.isFinite)) {
    strokeThrough(pen, [p.x, p.y], [x, p.y]);
    strokeThrough(pen, [x, p.y - cap], [x, p.y + cap]);
  }
  for (const y of yEnds.filter(Number.isFinite)) {
    strokeThrough(pen, [p.x, p.y], [p.x, y]);
    strokeThrough(pen, [p.x - cap, y], [p.x + cap, y]);
  }
}

/** @type {(pen: CanvasRenderingContext2D, p: PlacedPoint, radius: number, isEstimate: boolean) => void} */
export function drawPoint(pen, p, radius, isEstimate) {
  if (!p.series) {
    drawCross(pen, p.x, p.y);
    return;
  }

  const { corners, turn } = SHAPES[p.series.style % SHAPES.length];
  pen.beginPath();
  if (corners === 0) {
    pen.arc(p.x, p.y, radius, 0, 2 * Math.PI);
  }
  for (let corner = 0; corner < corners; corner++) {
    const angle = turn + (2 * Math.PI * corner) / corners;
    pen.lineTo(p.x + 1.25 * radius * Math.cos(angle), p.y + 1.25 * radius * Math.sin(angle));
  }
  pen.closePath();

  pen.lineWidth = 1.5;
  pen.strokeStyle = canvasColour(p.series.colour);
  pen.fillStyle = isEstimate ? themed("paper") : pen.strokeStyle;
  pen.fill();
  pen.stroke();
}

/** @type {(pen: CanvasRenderingContext2D, p: PlacedPoint) => void} */
export function drawRing(pen, p) {
  pen.beginPath();
  pen.arc(p.x, p.y, 8.5, 0, 2 * Math.PI);
  pen.lineWidth = 2;
  pen.strokeStyle = themed("ink");
  pen.stroke();
}
