/** The keyboard, and the help that lists it. */

import { element } from "../../shared/elements.js";
import { CLASSES } from "../labels/labels.js";

/** Each row: its keys with their actions, how the help writes them, and what they do. */
/** @type {[Record<string, string>, string, string][]} */
const SHORTCUTS = [
  [{ a: "accept", enter: "accept" }, "A  Enter", "Accept, and go on"],
  [{ x: "reject", delete: "reject", backspace: "reject" }, "X  Delete", "Reject, and go on"],
  [Object.fromEntries(CLASSES.map((name, index) => [index + 1, name])), "1 – 6", "Set the class"],
  [{ u: "unsure" }, "U", "Set aside as unsure, with a comment"],
  [{ k: "key" }, "K", "In a key signature, or not"],
  [{ arrowright: "next", arrowleft: "previous" }, "→  ←", "Next and previous box"],
  [{}, "Shift + arrows", "Nudge the box"],
  [{}, "Alt + Shift + arrows", "Widen, narrow, lengthen or shorten it"],
  [{ z: "undo", "control z": "undo" }, "Z", "Undo"],
  [{ y: "redo", "control y": "redo", "shift z": "redo", "control shift z": "redo" }, "Y", "Redo"],
  [
    { c: "complete", "shift c": "completeAll" },
    "C  Shift + C",
    "Complete the page, or open it again: its accidentals, or note heads too",
  ],
  [
    { "]": "nextPage", pagedown: "nextPage", "[": "previousPage", pageup: "previousPage" },
    "]  [  PgDn  PgUp",
    "Next and previous page",
  ],
  [{ "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit" }, "+  −  0", "Zoom, or see the whole page"],
  [{ n: "add", r: "redraw", t: "tie" }, "N  R  T", "Then drag a new box, redraw this one, or click its note head"],
  [{ "?": "help", h: "help" }, "?", "This help"],
];
const POINTER = [
  ["Drag", "Draw a missed symbol; a digit then sets its class"],
  ["Drag the selected box", "Move it, or resize it by an edge or corner. Shift draws instead"],
  ["Click a note head", "Have its accidental proposed"],
  ["Shift + click a note head", "Tie the selected accidental to it"],
  ["Scroll, or Space + drag", "Pan. A finger or the right button pans too"],
  ["Ctrl + scroll", "Zoom"],
];
const ACTIONS = Object.assign({ escape: "cancel" }, ...SHORTCUTS.map(([keys]) => keys));
/** A held key or a double click repeats only these, so it never decides on what nobody has seen. */
export const REPEATING = ["next", "previous", "nextPage", "previousPage", "zoomIn", "zoomOut", "undo", "redo"];
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

/** @param {KeyboardEvent} event @returns {[string, ...unknown[]] | undefined} An action's name and arguments, or "ignore". */
export function actionOf(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  if (
    target.matches?.(
      "input:not([type=checkbox]), textarea, select, dialog, dialog *, [role=option], [role=listbox], [role=menuitem]",
    )
  )
    return;
  // Some layouts need Shift for the digits, and AltGr for the brackets.
  const digit =
    !event.shiftKey && /^Digit[1-6]$/.test(event.code) && !event.getModifierState?.("AltGraph") && event.code.at(-1);
  const key = digit || event.key.toLowerCase();
  if (key === "enter" && target.matches?.("button, a")) return event.repeat ? ["ignore"] : undefined;
  if (ARROWS[key] && event.shiftKey) return ["nudge", ...ARROWS[key], event.altKey];
  const bracket = "[]".includes(key) && event.altKey;
  if (event.altKey && !bracket) return;
  const held = [
    (event.ctrlKey || event.metaKey) && !bracket && "control",
    event.shiftKey && /^[a-z]$/.test(key) && "shift",
  ];
  const name = ACTIONS[[...held.filter(Boolean), key].join(" ")];
  return name && [event.repeat && !REPEATING.includes(name) ? "ignore" : name];
}

export function helpTable() {
  const rows = [...SHORTCUTS.map(([, keys, meaning]) => [keys, meaning]), ...POINTER];
  return element(
    "table",
    {},
    ...rows.map(([keys, meaning]) => element("tr", {}, element("th", {}, keys), element("td", {}, meaning))),
  );
}
