// Finding and making elements. All text goes in as textContent, so it stays text.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}

/** @type {(id: string) => HTMLElement} */
export function byID(id) {
  return find(`#${id}`, HTMLElement);
}

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export function findAll(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/** @type {(parent: Element, tag: string, className?: string, text?: string) => HTMLElement} */
export function append(parent, tag, className = "", text = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  return parent.appendChild(element);
}

/** @type {(parent: Element, text: string, action: () => void, description?: string) => HTMLElement} */
export function appendButton(parent, text, action, description) {
  const button = append(parent, "button", "", text);
  button.addEventListener("click", action);
  if (description) {
    button.ariaLabel = description;
    button.title = description;
  }
  return button;
}

/**
 * Offers a file to the reader. Its name begins with that of the page.
 * @type {(content: Blob, name: string, extension: string) => void}
 */
export function download(content, name, extension) {
  const link = document.createElement("a");
  link.download = `${pageName()} ${name}`.replace(/[^\p{L}\p{N}=]+/gu, "-").slice(-120) + extension;
  link.href = URL.createObjectURL(content);
  link.click();
  URL.revokeObjectURL(link.href);
}

/** @type {() => string} */
export function pageName() {
  return find("h1", HTMLElement).textContent;
}

/** @type {() => unknown} */
export function pageData() {
  return JSON.parse(byID("data").textContent);
}
