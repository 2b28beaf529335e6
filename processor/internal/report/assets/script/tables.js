// What a table can do: be copied, be saved as CSV, and say how many of its columns are out of sight.

import { append, appendButton, download, find, findAll } from "./dom.js";
import { howMany } from "./format.js";

/** @returns {void} */
export function equipTables() {
  for (const box of findAll(".table")) {
    const table = find("table", HTMLTableElement, box);
    const controls = append(box, "div", "controls");
    countHiddenColumns(box, append(controls, "button", "hidden-columns"));

    const status = append(controls, "span", "note");
    status.role = "status";
    appendButton(controls, "Copy", () => copyTable(table, status));
    appendButton(controls, "Save as CSV", () => {
      const BYTE_ORDER_MARK = "\uFEFF"; // without it, Excel does not read UTF-8
      download(new Blob([BYTE_ORDER_MARK, tableText(table, ",")], { type: "text/csv" }), box.dataset.name ?? "", ".csv");
    });
  }
}

/** @type {(table: HTMLTableElement, status: HTMLElement) => Promise<void>} */
async function copyTable(table, status) {
  try {
    await navigator.clipboard.writeText(tableText(table, "\t"));
    status.textContent = "Copied.";
  } catch {
    status.textContent = "The browser refused the clipboard: save the table instead.";
  }
}

/** @type {(table: HTMLTableElement, separator: string) => string} */
function tableText(table, separator) {
  const lines = [...table.rows].map((row) => {
    const fields = [...row.cells].flatMap((cell, column) => fieldsOf(cell, table.rows[0].cells[column]));
    return fields.map(quotedIfNeeded).join(separator);
  });
  return `${lines.join("\r\n")}\r\n`;
}

/** @type {(field: string) => string} */
function quotedIfNeeded(field) {
  return /[",;\t\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

/**
 * Gives a cell's value with all its digits, and then those of the columns that only a file has.
 * @type {(cell: HTMLElement, header: HTMLElement) => string[]}
 */
function fieldsOf(cell, header) {
  const further = cell.dataset.further?.split("|") ?? [];
  const furtherTitles = header.dataset.further?.split("|") ?? [];
  return [cell.dataset.value ?? plainValue(cell), ...furtherTitles.map((_, place) => further[place] ?? "")];
}

/** @type {(cell: HTMLElement) => string} */
function plainValue(cell) {
  const text = (cell.firstChild?.textContent ?? "").trimEnd();
  if (text === "-" || cell.classList.contains("no-mean")) {
    return "";
  }

  // A spreadsheet would run such text as a formula.
  return cell.classList.contains("text") && /^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text;
}

/** @type {(box: HTMLElement, notice: HTMLElement) => void} */
function countHiddenColumns(box, notice) {
  const scroller = find(".scroll", HTMLElement, box);
  const headers = findAll("th", scroller);
  const count = () => {
    const edge = scroller.getBoundingClientRect().right;
    const hidden = headers.filter((header) => header.getBoundingClientRect().right > edge + 1).length;
    notice.textContent = hidden > 0 ? `${howMany(hidden, "more column")} →` : "";
    box.classList.toggle("cut", hidden > 0);

    const scrolls = scroller.scrollWidth > scroller.clientWidth || scroller.scrollHeight > scroller.clientHeight;
    scroller.tabIndex = scrolls ? 0 : -1;
  };
  scroller.addEventListener("scroll", count);
  notice.addEventListener("click", () => scroller.scrollBy(scroller.clientWidth / 2, 0));
  new ResizeObserver(() => requestAnimationFrame(count)).observe(scroller);
}
