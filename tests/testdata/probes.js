// What the tests in a browser ask of a page. Each function only looks, or does what a reader could.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);

// Counts the pixels in the plot's area that are not grey, as its grid and shading are. The dots of requests are nearly grey.
function inkOf(figure) {
  const canvas = figure.querySelector("canvas");
  if (!canvas) {
    return all("rect", figure).reduce((sum, rect) => sum + rect.getBoundingClientRect().width, 0);
  }

  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const area = figure.querySelector(".u-over");
  const { data } = copy.getImageData(area.offsetLeft + 2, area.offsetTop, area.offsetWidth - 2, area.offsetHeight + 1);

  let ink = 0;
  for (let i = 0; i < data.length; i += 4) {
    const spread = Math.max(data[i], data[i + 1], data[i + 2]) - Math.min(data[i], data[i + 1], data[i + 2]);
    ink += data[i + 3] > 120 && spread > (figure.id === "requests-latency" ? 20 : 45) ? 1 : 0;
  }
  return ink;
}

globalThis.probes = {
  settled: () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(resolve)))),

  count: (selector) => all(selector).length,
  texts: (selector) => all(selector).map((element) => element.innerText),
  data: (selector, key) => all(selector).map((element) => element.dataset[key] ?? ""),
  focus: (selector) => one(selector).focus(),
  clipboard: () => navigator.clipboard.readText(),
  startUnix: () => JSON.parse(one("#data").textContent).startUnix,

  reveal(selector, nth) {
    const element = all(selector)[nth];
    element.scrollIntoView({ block: "center" });
    const { x, y, width, height } = element.getClientRects()[0];
    return { x, y, width, height };
  },

  type(selector, text) {
    const field = one(selector);
    field.value = text;
    field.dispatchEvent(new Event(field instanceof HTMLSelectElement ? "change" : "input"));
  },

  links: () =>
    all(".claims .evidence").map(({ dataset }) => ({ window: Number(dataset.window), subject: dataset.subject ?? "" })),

  chart(selector) {
    const figure = one(selector);
    const { top, bottom } = (figure.querySelector("canvas, .current") ?? figure).getBoundingClientRect();
    const middle = document.elementFromPoint(figure.getBoundingClientRect().left + 30, (top + bottom) / 2);
    return {
      id: figure.id,
      inSight: top >= 0 && bottom <= innerHeight && figure.contains(middle),
      ink: inkOf(figure),
      from: Number(figure.dataset.from ?? 0),
      to: Number(figure.dataset.to ?? 0),
      front: JSON.parse(figure.dataset.front ?? "[]"),
      points: JSON.parse(figure.dataset.points ?? "[]"),
      window: Number(figure.querySelector(".current")?.dataset.window ?? figure.dataset.window ?? -1),
      readout: figure.querySelector(".readout")?.textContent ?? "",
    };
  },

  // Gives a table as a reader who selects and copies it gets it.
  selectedText(selector) {
    getSelection().selectAllChildren(one(selector));
    const text = getSelection().toString();
    getSelection().empty();
    return text;
  },

  // Names what reaches past the page's edge, other than inside a table that says so, and any text that is cut.
  spilled() {
    const width = document.documentElement.clientWidth;
    const isExcused = (element) => element.closest(".table.cut .scroll") && !matchMedia("print").matches;
    const spills = (element) => element.getBoundingClientRect().right > width + 1 && !isExcused(element);
    const isCut = (element) => element.matches("td, th, .readout, figcaption") && element.scrollWidth > element.clientWidth + 1;
    return all("body *")
      .filter((element) => element.checkVisibility() && (spills(element) || isCut(element)))
      .map((element) => `${element.tagName} ${element.textContent.slice(0, 40)}`);
  },

  paper: () => getComputedStyle(document.body).backgroundColor,
};
