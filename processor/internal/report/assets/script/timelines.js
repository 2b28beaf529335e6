// The timelines of each role and of the GPUs, with their legends and controls.

import { drawMarks, drawWindows } from "./bands.js";
import { append, byID, find } from "./dom.js";
import { clock, exact } from "./format.js";
import { appendLegend } from "./legend.js";
import { isPrinting, themeEvents } from "./theme.js";
import { clockAxis, describeTime } from "./timeaxis.js";
import { TimeChart } from "./timechart.js";
import { appendZoomButtons, TimeView } from "./timeview.js";

/** A readout lists every line if their labels have no more letters than this. */
const READOUT_LETTERS = 36;

export class Timelines {
  /** @param {Charts} run */
  constructor(run) {
    this.run = run;
    this.view = new TimeView(0, run.length, 2);
    // A subject's place here is its colour.
    this.subjects = [...new Set(run.sections.flatMap((section) => section.subjects))];
    /** @type {Map<string, TimeChart>} */
    this.charts = new Map();

    for (const section of run.sections) {
      this.addSection(section);
    }
    this.addControls();
    this.showAllInPrint();
  }

  /**
   * Paper cannot be zoomed out again.
   * @returns {void}
   */
  showAllInPrint() {
    /** @type {{from: number, to: number, subject: string | null} | null} */
    let onScreen = null;
    themeEvents.addEventListener("change", () => {
      if (isPrinting()) {
        onScreen ??= { from: this.view.from, to: this.view.to, subject: this.view.subject };
        this.view.reset();
      } else if (onScreen) {
        this.view.pick(onScreen.subject);
        this.view.show(onScreen.from, onScreen.to);
        onScreen = null;
      }
    });
  }

  /** @type {(subject: string) => number} */
  colourOf(subject) {
    return this.subjects.indexOf(subject);
  }

  /** @type {(section: Section) => void} */
  addSection(section) {
    const { first, step, count } = section.times;
    const xs = Array.from({ length: count }, (_, index) => first + index * step);
    const charts = section.timelines.map((timeline) => this.addTimeline(section, timeline, xs));

    for (const chart of charts) {
      this.charts.set(chart.figure.element.id, chart);
    }

    const gpus = charts.flatMap((chart) => chart.lines).filter((line) => line.worker);
    const labels = new Map(gpus.map((line) => [line.subject, line.label]));
    const entries = section.subjects.map((key) => ({
      key,
      label: labels.get(key) ?? key,
      colour: this.colourOf(key),
      symbol: "━",
    }));
    const showPicked = appendLegend(byID(`legend-${section.id}`), entries, (subject) => this.view.pick(subject));
    this.view.addEventListener("subject", () => showPicked(this.view.subject));
  }

  /** @type {(section: Section, timeline: Timeline, xs: number[]) => TimeChart} */
  addTimeline(section, timeline, xs) {
    const lines = timeline.lines.map((line) => ({
      ...line,
      colour: this.colourOf(line.subject),
      values: expandRuns(line.values),
    }));
    const marks = () => {
      const isPicked = section.subjects.includes(this.view.subject ?? "");
      return section.marks.filter((mark) => !isPicked || mark.subject === this.view.subject);
    };

    /** @type {(index: number, line: Line | null) => string} */
    const describe = (index, line) => {
      const values = linesToRead(lines, index, line).map(({ name, values }) => {
        return `${name}: ${describeValue(values, index, section.times.thinned > 0, timeline.interpolated)}`;
      });
      return `${describeTime(xs[index], this.run)}\n${values.join(" · ")}`;
    };

    return new TimeChart(byID(timeline.id), this.view, {
      xs,
      lines,
      xAxis: clockAxis(this.run.startUnix),
      style: timeline.interpolated ? "dashed" : "solid",
      top: timeline.top,
      describe,
      drawBehind: (chart) => drawWindows(chart, this.run.windows),
      drawOver: (chart) => drawMarks(chart, marks(), (subject) => this.colourOf(subject)),
    });
  }

  /** @returns {void} */
  addControls() {
    const menu = find("#timeline-window", HTMLSelectElement);
    menu.add(new Option("Zoom to…", ""));
    for (const [place, span] of this.run.windows.entries()) {
      if (span.from !== null) {
        menu.add(new Option(span.name, String(place)));
      }
    }
    menu.hidden = menu.length === 1;
    menu.addEventListener("change", () => (menu.value === "" ? this.view.showAll() : this.showWindow(Number(menu.value))));

    const controls = byID("timeline-controls");
    appendZoomButtons(controls, () => this.view);

    const status = append(controls, "span", "note");
    const showStatus = () => {
      const { from, to, subject } = this.view;
      const stretch = `${clock(this.run.startUnix + from)} to ${clock(this.run.startUnix + to)} UTC`;
      status.textContent = subject === null ? stretch : `${stretch}, highlighting ${subject}`;
    };
    showStatus();
    this.view.addEventListener("subject", showStatus);
    this.view.addEventListener("range", () => {
      menu.value = "";
      showStatus();
    });
  }

  /**
   * Shows a little to either side too, where a window begins and ends.
   * @type {(place: number) => void}
   */
  showWindow(place) {
    const from = Number(this.run.windows[place].from);
    const to = Number(this.run.windows[place].to);
    const margin = Math.max((to - from) / 10, this.coarsestStep());
    this.view.show(from - margin, to + margin);
    find("#timeline-window", HTMLSelectElement).value = String(place);
  }

  /** @type {(from: number, to: number) => void} */
  showAround(from, to) {
    const margin = Math.max(15, 4 * this.coarsestStep());
    this.view.show(from - margin, to + margin);
  }

  /**
   * Reads a chart in the middle of what it shows, which also names its lines.
   * @type {(id: string) => void}
   */
  readMiddle(id) {
    this.view.point(null);
    this.charts.get(id)?.cursor.step(0);
  }

  /** @returns {number} */
  coarsestStep() {
    return Math.max(...this.run.sections.map((section) => section.times.step));
  }
}

/** @type {(values: (Maybe | [Maybe, number])[]) => Maybe[]} */
function expandRuns(values) {
  return values.flatMap((item) => (Array.isArray(item) ? Array(item[1]).fill(item[0]) : [item]));
}

/**
 * Returns all lines if they are few, else the one that the reader points at, else the highest.
 * @type {(lines: Line[], index: number, pointed: Line | null) => {name: string, values: Maybe[]}[]}
 */
function linesToRead(lines, index, pointed) {
  const letters = lines.reduce((sum, line) => sum + line.label.length, 0);
  if (lines.length === 1 || letters <= READOUT_LETTERS) {
    return lines.map((line) => ({ name: line.label, values: line.values }));
  }
  if (pointed) {
    return [{ name: pointed.label, values: pointed.values }];
  }

  const highest = lines.reduce((a, b) => ((b.values[index] ?? -Infinity) > (a.values[index] ?? -Infinity) ? b : a));
  return [{ name: `the highest, ${highest.label}`, values: highest.values }];
}

/**
 * Of a thinned line, two neighbours are the lowest and the highest value of a stretch.
 * @type {(values: Maybe[], index: number, isThinned: boolean, isInterpolated?: boolean) => string}
 */
function describeValue(values, index, isThinned, isInterpolated) {
  const first = index - (index % 2);
  const known = (isThinned ? values.slice(first, first + 2) : [values[index]]).filter((value) => value !== null);
  if (known.length === 0) {
    return "unknown";
  }

  const ends = new Set([Math.min(...known), Math.max(...known)]);
  return (isInterpolated ? "≈" : "") + [...ends].map(exact).join(" to ");
}
