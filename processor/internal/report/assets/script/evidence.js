// The way from a claim to its chart, and back.

/** @import { Curves } from "./curves.js" */
/** @import { RequestCharts } from "./requests.js" */
/** @import { Timelines } from "./timelines.js" */

import { byID, find, findAll } from "./dom.js";

/** @typedef {{curves: Curves, timelines: Timelines | null, requests: RequestCharts | null}} RunCharts */

/** @type {(charts: RunCharts) => void} */
export function followEvidence(charts) {
  const trail = byID("trail");
  /** @type {HTMLElement | null} */
  let origin = null;

  for (const claim of findAll(".claims > li")) {
    const said = find(".said", HTMLElement, claim);
    const links = findAll("a.evidence", claim);
    said.addEventListener("click", () => {
      const isSelectingText = !getSelection()?.isCollapsed;
      if (!isSelectingText) {
        links[0]?.click();
      }
    });

    for (const link of links) {
      link.addEventListener("click", () => {
        showEvidence(link, charts);
        origin = link;
        find("p", HTMLElement, trail).textContent = link.title || said.textContent;
        trail.hidden = false;
      });
    }
  }

  byID("trail-close").addEventListener("click", () => trail.toggleAttribute("hidden", true));
  byID("trail-back").addEventListener("click", () => {
    trail.hidden = true;
    origin?.scrollIntoView({ block: "center" });
    origin?.focus();
  });
}

/**
 * Sets the chart up. The browser then scrolls to it, as to any target of a link.
 * @type {(link: HTMLElement, charts: RunCharts) => void}
 */
function showEvidence(link, { curves, timelines, requests }) {
  const target = byID(String(link.getAttribute("href")).slice(1));
  const { subject, point } = link.dataset;
  const place = Number(link.dataset.window);

  if (target.matches("#timelines *") && timelines) {
    timelines.view.pick(subject ?? null);
    showTime(timelines, place, link.dataset);
    timelines.readMiddle(target.id);
  } else if (target.matches(".curve")) {
    curves.read(target.id, Number(point));
  } else if (target.matches(".bars")) {
    showBarRow(target, place);
  } else if (target.matches("#requests *")) {
    requests?.showWindow(place);
  }

  // The jump takes the focus away, so it follows that.
  setTimeout(() => findAll(".u-over", target)[0]?.focus({ preventScroll: true }));
}

/** @type {(timelines: Timelines, place: number, time: DOMStringMap) => void} */
function showTime(timelines, place, { from, to }) {
  if (place >= 0) {
    timelines.showWindow(place);
  } else if (from !== undefined) {
    timelines.showAround(Number(from), Number(to));
  } else {
    timelines.view.showAll();
  }
}

/** @type {(bars: HTMLElement, place: number) => void} */
function showBarRow(bars, place) {
  const rows = find(".rows", HTMLElement, bars);
  for (const row of findAll("[data-window]", rows)) {
    const isCurrent = Number(row.dataset.window) === place;
    row.classList.toggle("current", isCurrent);
    if (isCurrent) {
      rows.scrollTop = row.offsetTop - rows.offsetTop - rows.clientHeight / 3;
    }
  }
}
