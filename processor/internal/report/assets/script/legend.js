// A row of buttons that name what a colour stands for, and pick one to bring out.

import { append, appendButton } from "./dom.js";
import { cssColour } from "./theme.js";

/**
 * Returns a function that shows which key is picked.
 * @type {(parent: HTMLElement, entries: LegendEntry[], pick: (key: string | null) => void) => (picked: string | null) => void}
 */
export function appendLegend(parent, entries, pick) {
  const buttons = entries.map((entry) => {
    const button = appendButton(parent, "", () => pick(button.ariaPressed === "true" ? null : entry.key));
    button.ariaPressed = "false";

    const swatch = append(button, "span", "swatch", entry.symbol);
    swatch.style.color = cssColour(entry.colour);
    swatch.ariaHidden = "true";
    append(button, "span", "", entry.label);
    return button;
  });

  return (picked) => {
    for (const [place, button] of buttons.entries()) {
      button.ariaPressed = String(entries[place].key === picked);
    }
  };
}
