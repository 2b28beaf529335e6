// Saving a chart as a picture that stands alone: with its title, its legend and the page's name.

import { download, pageName } from "./dom.js";
import { canvasColour, themed } from "./theme.js";

const PICTURE_MARGIN = 12;
const PICTURE_LINE = 18;
const MAX_PICTURE_LEGEND = 30;

/** @type {(chart: HTMLCanvasElement, title: string, legend: LegendEntry[]) => void} */
export function savePicture(chart, title, legend) {
  const ratio = uPlot.pxRatio;
  const width = chart.width / ratio;
  const height = chart.height / ratio;
  const listed = legend.slice(0, MAX_PICTURE_LEGEND);

  const picture = document.createElement("canvas");
  picture.width = ratio * (width + 2 * PICTURE_MARGIN);
  picture.height = ratio * (height + 2 * PICTURE_MARGIN + (2 + listed.length) * PICTURE_LINE);
  const pen = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
  pen.fillStyle = themed("paper");
  pen.fillRect(0, 0, picture.width, picture.height);
  pen.setTransform(ratio, 0, 0, ratio, ratio * PICTURE_MARGIN, ratio * PICTURE_MARGIN);
  pen.textBaseline = "top";

  pen.fillStyle = themed("ink");
  pen.font = "bold 13px system-ui, sans-serif";
  pen.fillText(title, 0, 0, width);
  pen.font = "12px system-ui, sans-serif";
  pen.fillText(pageName(), 0, PICTURE_LINE, width);
  pen.drawImage(chart, 0, 2 * PICTURE_LINE, width, height);

  for (const [row, entry] of listed.entries()) {
    pen.fillStyle = canvasColour(entry.colour);
    pen.fillText(`${entry.symbol} ${entry.label}`, 0, height + (2 + row) * PICTURE_LINE, width);
  }

  picture.toBlob((content) => {
    if (content) {
      download(content, title, ".png");
    }
  });
}
