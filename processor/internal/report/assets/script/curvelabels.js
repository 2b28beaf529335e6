// The names beside a curve's points. A name stands only where no other point could be taken for its own.

import { clamp } from "./clamp.js";
import { font, strokeThrough, writeWithHalo } from "./figure.js";
import { canvasColour, themed } from "./theme.js";

/** Points that lie closer, in pixels, look like one, and share a label. */
export const SAME_SPOT = 9;
const MAX_LABELLED = 40;
const TEXT_HEIGHT = 12;
/** A label beyond the first of these distances gets a line to its point. */
const LABEL_DISTANCES = [8, 22, 38];
const LABEL_DIRECTIONS = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];

/** @typedef {{box: Box, isFar: boolean}} Room */

/** @type {(pen: CanvasRenderingContext2D, area: Box, points: PlacedPoint[], labelled: PlacedPoint[], winners: number[]) => void} */
export function drawLabels(pen, area, points, labelled, winners) {
  const isWinner = (/** @type {PlacedPoint} */ p) => winners.includes(p.place);
  const wanted = points.filter(isWinner);
  if (labelled.length <= MAX_LABELLED) {
    wanted.push(...labelled.filter((p) => !isWinner(p)));
  }

  /** @type {Box[]} */
  const taken = [];
  const told = new Set();
  for (const own of wanted) {
    if (told.has(own)) {
      continue;
    }
    const together = wanted.filter((p) => !told.has(p) && Math.hypot(p.x - own.x, p.y - own.y) < SAME_SPOT);
    for (const p of together) {
      told.add(p);
    }

    const text = isWinner(own) ? `chosen: ${own.point.name}` : labelOf(together);
    pen.font = font(11, isWinner(own) ? "bold" : "");

    const others = points.filter((p) => !together.includes(p));
    const mayCoverOthers = isWinner(own) && others.length > MAX_LABELLED;
    const found = findRoom(own, pen.measureText(text).width, area, taken, mayCoverOthers ? [] : others);
    if (found) {
      taken.push(found.box);
      pen.fillStyle = labelColour(together);
      drawLabel(pen, text, own, found);
    }
  }
}

/** @type {(points: PlacedPoint[]) => string} */
function labelOf(points) {
  const names = [...new Set(points.map((p) => p.point.name))];
  return names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", ");
}

/**
 * A label has the colour of its line, if it names the points of one.
 * @type {(points: PlacedPoint[]) => string}
 */
function labelColour([first, ...others]) {
  if (others.some((p) => p.series !== first.series)) {
    return themed("ink");
  }
  return first.series ? canvasColour(first.series.colour) : themed("bad");
}

/** @type {(box: Box, p: {x: number, y: number}) => [number, number]} */
function nearestIn(box, p) {
  return [clamp(p.x, box.left, box.left + box.width), clamp(p.y, box.top, box.top + box.height)];
}

/** @type {(box: Box, p: PlacedPoint) => number} */
function distanceTo(box, p) {
  const [x, y] = nearestIn(box, p);
  return Math.hypot(x - p.x, y - p.y);
}

/** @type {(a: Box, b: Box) => boolean} */
function overlap(a, b) {
  return a.left < b.left + b.width + 3 && b.left < a.left + a.width + 3 && a.top < b.top + b.height && b.top < a.top + a.height;
}

/** @type {(own: PlacedPoint, width: number, area: Box, taken: Box[], others: PlacedPoint[]) => Room | undefined} */
function findRoom(own, width, area, taken, others) {
  const CLEARANCE = 16;
  for (const distance of LABEL_DISTANCES) {
    for (const [right, down] of LABEL_DIRECTIONS) {
      const box = {
        left: own.x + right * (distance + width / 2) - width / 2,
        top: own.y + down * (distance + TEXT_HEIGHT / 2) - TEXT_HEIGHT / 2,
        width,
        height: TEXT_HEIGHT,
      };
      const isInside =
        box.left >= 0 && box.left + width <= area.width && box.top >= -TEXT_HEIGHT && box.top + box.height <= area.height;
      if (isInside && !taken.some((other) => overlap(box, other)) && others.every((p) => distanceTo(box, p) > CLEARANCE)) {
        return { box, isFar: distance > LABEL_DISTANCES[0] };
      }
    }
  }
  return undefined;
}

/** @type {(pen: CanvasRenderingContext2D, text: string, own: PlacedPoint, room: Room) => void} */
function drawLabel(pen, text, own, { box, isFar }) {
  if (isFar) {
    pen.strokeStyle = themed("muted");
    pen.lineWidth = 0.75;
    strokeThrough(pen, [own.x, own.y], nearestIn(box, own));
  }
  writeWithHalo(pen, text, box.left, box.top);
}
