// The data that the pages embed. The Go types of the same names, in report and report/chart, say what each field means.

type Chart = import("../vendor/uPlot");
type ChartOptions = import("../vendor/uPlot").Options;
type ChartAxis = import("../vendor/uPlot").Axis;
type ChartSeries = import("../vendor/uPlot").Series;
type ChartData = import("../vendor/uPlot").AlignedData;

type Maybe = number | null;

interface Charts {
  startUnix: number;
  length: number;
  windows: Span[];
  sections: Section[];
  requests: Requests[];
  plot: Plot;
}

interface Span {
  name: string;
  from: Maybe;
  to: Maybe;
  doubt?: string;
}

interface Section {
  id: string;
  times: { first: number; step: number; count: number; thinned: number };
  subjects: string[];
  timelines: Timeline[];
  marks: Mark[];
}

interface Timeline {
  id: string;
  top?: number;
  interpolated?: boolean;
  lines: { subject: string; label: string; worker?: string; values: (Maybe | [Maybe, number])[] }[];
}

interface Mark {
  subject: string;
  from: number;
  to: Maybe;
}

interface Requests {
  window: number;
  count: number;
  failed: number;
  errors: { error: string; count: number }[];
  timed: boolean;
  x: number[];
  ttft: Maybe[];
  tpot: Maybe[];
  e2e: Maybe[];
  failedAt: number[];
  running: Maybe[];
  waiting: Maybe[];
  kv: Maybe[];
}

interface Plot {
  axes: Record<string, { title: string; log?: boolean }>;
  series: Series[];
  points: Point[];
  curves: Curve[];
}

interface Series {
  name: string;
  colour: number;
  style: number;
  points: number[];
}

interface Point {
  config?: string;
  name: string;
  shape: number;
  repeats: number;
  frontier?: boolean;
  invalid?: boolean;
  values: Record<string, Value>;
}

interface Value {
  mean: number;
  low?: number;
  high?: number;
  estimate?: boolean;
}

interface Curve {
  id: string;
  x: string;
  y: string;
  shape: Maybe;
  frontier?: boolean;
  followsLimit?: boolean;
}

interface CampaignData {
  plot: Plot;
  given: Outcome[];
  meets: boolean[];
  shown: string[];
  limits: MovableLimit[];
}

interface MovableLimit {
  figure: string;
  prefix: string;
  given: Maybe;
  fixed: string[];
  metFrom: Maybe[];
  outcomes: Outcome[][];
}

interface Outcome {
  from: number;
  winner: number;
  answer: string;
  notes?: string[];
}

// What the modules pass to each other.

/** One series of a chart over time. */
interface Line {
  subject: string;
  label: string;
  worker?: string | undefined;
  colour: number;
  values: Maybe[];
}

/** One entry of a legend. */
interface LegendEntry {
  key: string;
  label: string;
  colour: number;
  symbol: string;
}

/** A point of a curve, at its place on the canvas in CSS pixels. */
interface PlacedPoint {
  place: number;
  point: Point;
  series: Series | undefined;
  x: number;
  y: number;
}

/** What the curves of a page bring out. */
interface Emphasis {
  /** The points that were chosen. */
  winners: number[];
  /** Which points meet the limits. One that is not listed does. */
  meets: boolean[];
  /** The name of the series that the reader picked. */
  series: string | null;
  limit: { figure: string; ms: Maybe } | null;
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}
