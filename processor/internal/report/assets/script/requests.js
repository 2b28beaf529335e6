// The requests of one window: each one's latency, beside the queue and the KV cache that it met.

import { append, byID, find } from "./dom.js";
import { axis, drawCross, drawOn } from "./figure.js";
import { exact, howMany } from "./format.js";
import { clockAxis, describeTime } from "./timeaxis.js";
import { TimeChart } from "./timechart.js";
import { appendZoomButtons, TimeView } from "./timeview.js";

/** @typedef {"ttft" | "tpot" | "e2e"} Latency */

/** @type {Record<Latency, string>} */
const LATENCIES = { ttft: "Time to the first token", tpot: "Time per output token", e2e: "Time of the whole request" };
const LATENCY_KEYS = /** @type {Latency[]} */ (Object.keys(LATENCIES));

/** These are of no worker, so they take colours that workers get late. A caption in run.html has two of them. */
const REQUEST_COLOURS = { latency: 8, waiting: 6, running: 5, kv: 9 };

export class RequestCharts {
  /** @param {Charts} run */
  constructor(run) {
    this.run = run;
    this.view = new TimeView(0, 1, 1);
    /** @type {TimeChart[]} */
    this.charts = [];

    this.windowMenu = find("#requests-window", HTMLSelectElement);
    for (const requests of run.requests) {
      this.windowMenu.add(new Option(run.windows[requests.window].name, String(requests.window)));
    }
    this.latencyMenu = find("#requests-measure", HTMLSelectElement);
    for (const key of LATENCY_KEYS) {
      this.latencyMenu.add(new Option(LATENCIES[key], key));
    }
    this.windowMenu.addEventListener("change", () => this.draw());
    this.latencyMenu.addEventListener("change", () => this.draw());
    appendZoomButtons(byID("requests-controls"), () => this.view);

    const slowest = run.requests.reduce((a, b) => (longestWait(b) > longestWait(a) ? b : a));
    this.showWindow(slowest.window);
  }

  /** @type {(place: number) => void} */
  showWindow(place) {
    this.windowMenu.value = String(place);
    this.draw();
  }

  /** @returns {void} */
  draw() {
    const requests = this.run.requests[this.windowMenu.selectedIndex];
    for (const chart of this.charts.splice(0)) {
      chart.figure.remove();
    }
    byID("requests-note").textContent = describeRequests(requests, this.run.windows[requests.window]);

    const first = requests.x[0];
    const last = requests.x[requests.x.length - 1];
    const shortest = requests.timed ? 0.2 : 4;
    const margin = last > first ? (last - first) / 50 : shortest;
    this.view = new TimeView(first - margin, last + margin, shortest);

    this.drawLatencies(requests);
    this.drawState("requests-queue", requests, ["waiting", "running"]);
    this.drawState("requests-kv", requests, ["kv"]);
  }

  /** @type {(requests: Requests) => void} */
  drawLatencies(requests) {
    const isKnown = (/** @type {Latency} */ key) => requests[key].some((value) => value !== null);
    const wanted = LATENCY_KEYS[this.latencyMenu.selectedIndex];
    const key = [wanted, ...LATENCY_KEYS].find(isKnown) ?? wanted;
    this.latencyMenu.value = key;

    const element = byID("requests-latency");
    const caption = find("figcaption", HTMLElement, element);
    caption.textContent = `${LATENCIES[key]} in ${this.run.windows[requests.window].name} `;
    append(caption, "small", "", "ms");
    element.dataset.window = String(requests.window);

    const line = { subject: key, label: "a request", colour: REQUEST_COLOURS.latency, values: requests[key] };
    this.charts.push(
      new TimeChart(element, this.view, {
        xs: requests.x,
        lines: [line],
        xAxis: this.xAxis(requests),
        style: "dots",
        describe: (index) => `${this.describeStart(requests, index)}\n${describeLatencies(requests, index)}`,
        drawOver: (chart) => drawFailures(chart, requests),
      }),
    );
  }

  /** @type {(id: string, requests: Requests, keys: ("waiting" | "running" | "kv")[]) => void} */
  drawState(id, requests, keys) {
    const all = keys.map((key) => ({
      subject: key,
      label: key === "kv" ? "KV cache" : key,
      colour: REQUEST_COLOURS[key],
      values: requests[key],
    }));
    const lines = all.filter((line) => line.values.some((value) => value !== null));
    const element = byID(id);
    element.hidden = lines.length === 0;
    if (element.hidden) {
      return;
    }

    /** @type {(index: number) => string} */
    const describe = (index) => lines.map((line) => `${line.label}: ${line.values[index] ?? "unknown"}`).join(" · ");
    const top = keys[0] === "kv" ? 100 : undefined;
    this.charts.push(
      new TimeChart(element, this.view, { xs: requests.x, lines, xAxis: this.xAxis(requests), style: "solid", top, describe }),
    );
  }

  /** @type {(requests: Requests) => ChartAxis} */
  xAxis(requests) {
    const wholeSteps = [0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
    return requests.timed
      ? clockAxis(this.run.startUnix)
      : axis({ size: 24, incrs: wholeSteps, label: "request, in the client's order" });
  }

  /** @type {(requests: Requests, index: number) => string} */
  describeStart(requests, index) {
    return requests.timed ? `Started ${describeTime(requests.x[index], this.run, 2)}` : `Request ${requests.x[index]}`;
  }
}

/** @type {(requests: Requests) => number} */
function longestWait(requests) {
  return Math.max(...requests.ttft.map(Number));
}

/** @type {(requests: Requests, span: Span) => string} */
function describeRequests(requests, span) {
  const sentences = [`The client recorded ${howMany(requests.count, "request")} in ${span.name}.`];
  if (span.doubt) {
    sentences.push(`Mind that window: ${span.doubt}.`);
  }
  if (requests.failed > 0) {
    const errors = requests.errors.map(({ error, count }) => `${count} with “${error || "no message"}”`);
    sentences.push(`Crosses mark the ${requests.failed} that failed: ${errors.join(", ")}.`);
  }
  if (requests.x.length < requests.count) {
    sentences.push(`The charts show ${requests.x.length}: a sample, with the slowest and those that met the longest queues.`);
  }
  if (!requests.timed) {
    sentences.push("It kept no start times, so the queue that each one met is unknown.");
  }
  return sentences.join(" ");
}

/** @type {(requests: Requests, index: number) => string} */
function describeLatencies(requests, index) {
  const known = LATENCY_KEYS.filter((key) => requests[key][index] !== null);
  const parts = known.map((key) => `${key.toUpperCase()} ${exact(Number(requests[key][index]))} ms`);
  return (requests.failedAt.includes(index) ? ["failed", ...parts] : parts).join(" · ");
}

/**
 * A request that failed may have no latency, so its cross stands above the others.
 * @type {(chart: Chart, requests: Requests) => void}
 */
function drawFailures(chart, requests) {
  drawOn(chart, (pen, area) => {
    for (const index of requests.failedAt) {
      const x = chart.valToPos(requests.x[index], "x");
      if (x >= 0 && x <= area.width) {
        drawCross(pen, x, -7);
      }
    }
  });
}
