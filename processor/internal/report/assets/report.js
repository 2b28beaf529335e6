"use strict";

/**
 * @typedef {{worker: string, label: string, values: (number|null)[]}} Line
 * @typedef {{left: number, top: number, width: number, height: number}} Box
 * @typedef {{title: string, lines: Line[]}} Chart
 * @typedef {{role: string, workers: string[], charts: Chart[]}} Role
 * @typedef {{label: string, sweep: string, from: ?number, to: ?number, throughput: ?number, latency: ?number,
 *            joules: ?number, latencyDoubtful: boolean, joulesDoubtful: boolean}} Point
 */

/** @type {{seconds: number[], roles: Role[], points: Point[]}} */
const data = JSON.parse(document.getElementById("data").textContent);

/** @type {uPlot[]} */
const timelines = [];

const palette = ["#1f6fd0", "#e07b00", "#1a9850", "#c2317f", "#7b52c9", "#00909e", "#8c6d1f", "#d73027", "#5c6b7a", "#7fa800"];
const grid = { stroke: "#e9ecf1", width: 1 };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {(parent: Element, tag: string, text?: string, className?: string) => HTMLElement} */
function append(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** @type {(seconds: number) => string} */
function clock(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const two = (/** @type {number} */ n) => String(Math.floor(n) % 60).padStart(2, "0");
  return whole < 3600 ? `${Math.floor(whole / 60)}:${two(whole)}` : `${Math.floor(whole / 3600)}:${two(whole / 60)}:${two(whole)}`;
}

/** @type {(more?: object) => object} */
function axis(more = {}) {
  return { grid, ticks: grid, stroke: "#566173", values: (_, ticks) => ticks.map(compact.format), ...more };
}

/** @type {(headroom: number) => object} */
function fromZero(headroom) {
  return { time: false, range: (_, low, high) => [Math.min(0, low ?? 0), high > 0 ? high * headroom : 1] };
}

/** @type {(figure: HTMLElement, options: object, values: (number|null)[][]) => uPlot} */
function plot(figure, options, values) {
  const chart = new uPlot({ width: figure.clientWidth, legend: { show: false }, ...options }, values, figure);
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (chart.width !== figure.clientWidth) chart.setSize({ width: figure.clientWidth, height: chart.height });
  })).observe(figure);
  return chart;
}

/**
 * Finds room for a label at a corner of a point, inside the plot and clear of what is there.
 * @type {(x: number, y: number, width: number, taken: Box[], area: Box) => Box|undefined}
 */
function freeBox(x, y, width, taken, area) {
  const gap = 5 * devicePixelRatio;
  const height = 13 * devicePixelRatio;
  const corners = [y - gap - height, y + gap].flatMap((top) => [x + gap, x - gap - width].map((left) => ({ left, top, width, height })));

  /** @type {(a: Box, b: Box) => boolean} */
  const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
  const inside = (/** @type {Box} */ box) => box.left >= area.left && box.left + width <= area.left + area.width && box.top + height <= area.top + area.height;
  return corners.find((box) => inside(box) && !taken.some((other) => overlap(box, other)));
}

/**
 * Draws throughput against another figure, with a point for each window, and a line through those of each sweep.
 * @type {(title: string, unit: string, key: "latency"|"joules") => void}
 */
function curve(title, unit, key) {
  const points = data.points.filter((p) => p.throughput !== null && p[key] !== null);
  if (points.length === 0) return;
  const figure = append(document.getElementById("curves"), "figure");
  append(append(figure, "figcaption", title), "span", points.some((p) => p[key + "Doubtful"]) ? "hollow: not valid, or an estimate" : "", "note");

  const draw = (/** @type {uPlot} */ chart) => {
    const { ctx } = chart, scale = devicePixelRatio;
    const places = points.map((p) => [chart.valToPos(p.throughput, "x", true), chart.valToPos(p[key], "y", true)]);
    const sweeps = [...new Set(points.map((p) => p.sweep).filter(Boolean))];
    const colour = (/** @type {string} */ sweep) => (sweep ? palette[sweeps.indexOf(sweep) % palette.length] : "#566173");
    ctx.save();
    Object.assign(ctx, { lineWidth: 1.5 * scale, textAlign: "left", textBaseline: "top", font: `${12 * scale}px system-ui` });
    for (const sweep of sweeps) {
      ctx.strokeStyle = colour(sweep);
      ctx.beginPath();
      places.filter((_, i) => points[i].sweep === sweep).forEach(([x, y]) => ctx.lineTo(x, y));
      ctx.stroke();
    }
    places.forEach(([x, y], i) => {
      ctx.beginPath();
      ctx.arc(x, y, 4 * scale, 0, 2 * Math.PI);
      ctx.strokeStyle = colour(points[i].sweep);
      ctx.fillStyle = points[i][key + "Doubtful"] ? "#fff" : ctx.strokeStyle;
      ctx.fill();
      ctx.stroke();
    });

    const taken = places.map(([x, y]) => ({ left: x - 4 * scale, top: y - 4 * scale, width: 8 * scale, height: 8 * scale }));
    places.forEach(([x, y], i) => {
      const box = freeBox(x, y, ctx.measureText(points[i].label).width, taken, chart.bbox);
      if (!box) return;
      taken.push(box);
      ctx.fillStyle = colour(points[i].sweep);
      ctx.fillText(points[i].label, box.left, box.top);
    });
    ctx.restore();
  };
  const byThroughput = [...points].sort((a, b) => a.throughput - b.throughput);
  plot(figure, {
    height: 270, cursor: { show: false }, hooks: { draw: [draw] }, scales: { x: fromZero(1.15), y: fromZero(1.15) },
    axes: [axis({ label: "output tokens/s", labelFont: "12px system-ui", labelSize: 18, size: 32 }), axis({ label: unit, labelFont: "12px system-ui", labelSize: 18 })],
    series: [{}, { paths: () => null, points: { show: false } }],
  }, [byThroughput.map((p) => p.throughput), byThroughput.map((p) => p[key])]);
}

/** @type {(chart: uPlot) => void} */
function shadeWindows(chart) {
  const { ctx, bbox } = chart;
  ctx.save();
  Object.assign(ctx, { textAlign: "left", textBaseline: "bottom", font: `${11 * devicePixelRatio}px system-ui` });
  data.points.filter((p) => p.to !== null).forEach((p, i) => {
    const left = Math.max(bbox.left, chart.valToPos(p.from, "x", true));
    const width = Math.min(bbox.left + bbox.width, chart.valToPos(p.to, "x", true)) - left;
    if (width <= 0) return;
    ctx.fillStyle = i % 2 ? "#1f6fd022" : "#1f6fd011";
    ctx.fillRect(left, bbox.top, width, bbox.height);
    ctx.fillStyle = "#566173";
    const label = [p.label, p.label.replace("c=", "").replace(/rate=(\S+)/, "$1/s")].find((text) => ctx.measureText(text).width < width + 2);
    if (label) ctx.fillText(label, left, bbox.top - 1);
  });
  ctx.restore();
}

/**
 * A value between two gaps has no line, so it gets a dot.
 * @type {(chart: uPlot, series: number) => number[]}
 */
function loneValues(chart, series) {
  const values = chart.data[series];
  return values.flatMap((v, i) => (v !== null && (values[i - 1] ?? null) === null && (values[i + 1] ?? null) === null ? [i] : []));
}

/** @type {(source: uPlot, key: string) => void} */
function shareZoom(source, key) {
  const { min, max } = source.scales.x;
  if (key !== "x") return;
  timelines.filter((c) => c !== source && c.scales.x.min !== null && (c.scales.x.min !== min || c.scales.x.max !== max))
    .forEach((c) => c.setScale("x", { min, max }));
}

/** @type {(figure: HTMLElement, chart: Chart, colour: (worker: string) => string) => uPlot} */
function timeline(figure, { title, lines }, colour) {
  const readout = append(append(figure, "figcaption", title), "span", "", "note");
  const showNearest = (/** @type {uPlot} */ chart) => {
    const { idx, top } = chart.cursor, height = chart.posToVal(top, "y");
    const [nearest] = lines.filter((l, i) => idx != null && l.values[idx] !== null && chart.series[i + 1].show)
      .sort((a, b) => Math.abs(a.values[idx] - height) - Math.abs(b.values[idx] - height));
    readout.textContent = nearest ? `${clock(data.seconds[idx])} ${nearest.label}: ${nearest.values[idx].toLocaleString("en")}` : "";
  };
  return plot(figure, {
    height: 180, padding: [16, 28, 0, 0], scales: { x: { time: false }, y: fromZero(1.05) },
    cursor: { y: false, sync: { key: "time" } },
    hooks: { drawClear: [shadeWindows], setCursor: [showNearest], setScale: [shareZoom] },
    axes: [axis({ size: 30, space: 65, incrs: [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400, 864000], values: (_, ticks) => ticks.map(clock) }), axis()],
    series: [{}, ...lines.map((l) => ({
      stroke: colour(l.worker), width: lines.length > 8 ? 1 : 1.5, points: { show: false, size: 4, fill: colour(l.worker), filter: loneValues },
    }))],
  }, [data.seconds, ...lines.map((l) => l.values)]);
}

/** @type {(role: Role) => void} */
function roleSection({ role, workers, charts }) {
  const section = document.getElementById("timelines");
  const colour = (/** @type {string} */ worker) => palette[workers.indexOf(worker) % palette.length];
  const legend = append(section, "div", "", "legend");
  append(legend, "h3", role);
  const area = append(section, "div", "", "charts");
  const figures = charts.map(() => append(area, "figure")); // all first, so that each has its final width
  const plots = charts.map((chart, i) => timeline(figures[i], chart, colour));
  timelines.push(...plots);

  /** @type {?string} */
  let alone = null;
  const buttons = workers.map((worker) => append(legend, "button", worker));
  buttons.forEach((button, i) => {
    button.style.borderColor = colour(workers[i]);
    button.onclick = () => {
      alone = alone === workers[i] ? null : workers[i];
      const shown = (/** @type {string} */ worker) => alone === null || worker === alone;
      buttons.forEach((b, k) => b.classList.toggle("off", !shown(workers[k])));
      plots.forEach((p, k) => p.batch(() => charts[k].lines.forEach((l, n) => p.setSeries(n + 1, { show: shown(l.worker) }))));
    };
  });
}

curve("Latency against throughput", "median end to end (ms)", "latency");
curve("Energy against throughput", "J per output token", "joules");
data.roles.forEach(roleSection);
