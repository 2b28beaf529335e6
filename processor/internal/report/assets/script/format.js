// Numbers, times and names, as text.

const exactDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, useGrouping: false });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, useGrouping: false });
const compactDigits = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** @type {(value: number) => string} */
export function exact(value) {
  return exactDigits.format(value);
}

/** @type {(value: number) => string} */
export function fourDigits(value) {
  return Math.abs(value) >= 1000 ? value.toFixed(0) : exact(Number(value.toPrecision(4)));
}

/**
 * Gives a figure as the tables do: whole from 100 up, else to three digits.
 * @type {(value: number) => string}
 */
export function rounded(value) {
  return Math.abs(value) >= 100 ? value.toFixed(0) : threeDigits.format(value);
}

/** @type {(value: number) => string} */
export function tick(value) {
  return Math.abs(value) >= 10000 ? compactDigits.format(value) : exact(value);
}

/**
 * Gives the time of day in UTC, as findings do.
 * @type {(unix: number, decimals?: number) => string}
 */
export function clock(unix, decimals = 0) {
  const unit = 10 ** (3 - decimals);
  const text = new Date(Math.round((1000 * unix) / unit) * unit).toISOString().slice(11);
  return text.slice(0, decimals > 0 ? 9 + decimals : 8);
}

/** @type {(count: number, noun: string) => string} */
export function howMany(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {(point: Point) => string} */
export function pointName({ config, name }) {
  return config ? `${config} at ${name}` : name;
}
