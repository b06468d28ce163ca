/** The keyboard, and the help that lists it. */

import { element } from "../../shared/elements.js";
import { inWords } from "../labels/labels.js";

/** @import { Vocabulary } from "../labels/vocabulary.js" */

/** @typedef {[actions: Record<string, string>, written: string, meaning: string]} Shortcut A row of the help. */

/** @type {Shortcut[]} In the help, the keys of the classes follow these. */
const DECISIONS = [
  [{ a: "accept", enter: "accept" }, "A  Enter", "Accept, and go on"],
  [{ x: "reject", delete: "reject", backspace: "reject" }, "X  Delete", "Reject, and go on"],
];
/** @type {Shortcut[]} A new key needs Shift: the plain letters that are left belong to the user's classes. */
const OTHER_SHORTCUTS = [
  [{ "/": "chooseClass" }, "/", "Set the class by typing its name"],
  [{ u: "unsure" }, "U", "Set aside as unsure, with a comment"],
  [{ k: "key" }, "K", "In a key signature, or not"],
  [{ "shift s": "nextShape" }, "Shift + S", "Give the note head its next shape: black, half or whole"],
  [{ "shift m": "findMore" }, "Shift + M", "Find more like this box, on all pages"],
  [{ arrowright: "next", arrowleft: "previous" }, "→  ←", "Next and previous box"],
  [{}, "Shift + arrows", "Nudge the box"],
  [{}, "Alt + Shift + arrows", "Widen, narrow, lengthen or shorten it"],
  [{ z: "undo", "control z": "undo" }, "Z", "Undo"],
  [{ y: "redo", "control y": "redo", "shift z": "redo", "control shift z": "redo" }, "Y", "Redo"],
  [{ c: "complete", "shift c": "completeAll" }, "C  Shift + C", "Complete the page, or open it again: {which kinds}"],
  [
    { "]": "nextPage", pagedown: "nextPage", "[": "previousPage", pageup: "previousPage" },
    "]  [  PgDn  PgUp",
    "Next and previous page",
  ],
  [{ "shift f": "freePage" }, "Shift + F", "The next unfinished page that nobody else has open"],
  [{ "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit" }, "+  −  0", "Zoom, or see the whole page"],
  [{ n: "add", r: "redraw", t: "tie" }, "N  R  T", "Then drag a new box, redraw this one, or click its note head"],
  [{ "?": "help", h: "help" }, "?", "This help"],
];
const POINTER = [
  ["Drag", "Draw a missed symbol; then set its class"],
  ["Drag the selected box", "Move it, or resize it by an edge or corner. Shift draws instead"],
  ["Click a note head", "Have its accidental proposed"],
  ["Shift + click a note head", "Tie the selected accidental to it"],
  ["Scroll, or Space + drag", "Pan. A finger or the right button pans too"],
  ["Ctrl + scroll", "Zoom"],
];
/** @type {Record<string, string>} */
const ACTIONS = Object.assign({ escape: "cancel" }, ...[...DECISIONS, ...OTHER_SHORTCUTS].map(([actions]) => actions));
/** @type {Record<string, number[]>} */
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const TAKES_KEYS_ITSELF =
  "input:not([type=checkbox]), textarea, select, dialog, dialog *, [role=option], [role=listbox], [role=menuitem]";

/** The only actions that a held key or a double click repeats, so that nothing unseen is ever decided on. */
export const REPEATING = ["next", "previous", "nextPage", "previousPage", "zoomIn", "zoomOut", "undo", "redo"];

/**
 * The action that a key press asks for, as its name and parameters.
 *
 * It is "ignore" for a press that must do nothing at all, and undefined for one that is left to the browser.
 * @param {KeyboardEvent} event @param {Vocabulary} vocabulary @returns {[string, ...unknown[]] | undefined}
 */
export function actionOf(event, vocabulary) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  if (target.matches?.(TAKES_KEYS_ITSELF)) return;
  const key = classDigit(event, vocabulary) ?? event.key.toLowerCase();
  if (key === "enter" && target.matches?.("button, a")) return event.repeat ? ["ignore"] : undefined;
  if (ARROWS[key] && event.shiftKey) return ["nudge", ...ARROWS[key], event.altKey];
  // Some layouts type the brackets with Alt, or with AltGr, which looks like Ctrl and Alt together.
  const isAltBracket = "[]".includes(key) && event.altKey;
  if (event.altKey && !isAltBracket) return;
  const held = [];
  if ((event.ctrlKey || event.metaKey) && !isAltBracket) held.push("control");
  if (event.shiftKey && /^[a-z]$/.test(key)) held.push("shift");
  const combination = [...held, key].join(" ");
  const [name, label] = [ACTIONS[combination], vocabulary.nameForKey(combination)];
  if (!name && !label) return;
  if (event.repeat && !REPEATING.includes(name)) return ["ignore"];
  return name ? [name] : ["relabel", label];
}

/**
 * The digit on the pressed key, if it chooses a class. Some layouts would need Shift to type it.
 * @param {KeyboardEvent} event @param {Vocabulary} vocabulary
 */
function classDigit(event, vocabulary) {
  const digit = event.code?.match(/^Digit(\d)$/)?.[1];
  const isPlain = !event.shiftKey && !event.altKey && !event.getModifierState?.("AltGraph");
  return digit && isPlain && vocabulary.nameForKey(digit) ? digit : undefined;
}

/** The rows of the help's table, with all keys and gestures. @param {Vocabulary} vocabulary */
export function helpTable(vocabulary) {
  const keys = vocabulary.classes.map(({ key }) => key.toUpperCase()).join("");
  const isRange = keys.length > 2 && "123456789".includes(keys);
  const [mainKind, otherKind] = vocabulary.kinds.map(inWords);
  let whichKinds = otherKind ? `its ${mainKind}, or ${otherKind} too` : `its ${mainKind}`;
  if (!vocabulary.isPlain) whichKinds = "the class that you are going through, or any from a list";
  /** @param {Shortcut} shortcut */
  const row = ([, written, meaning]) => [written, meaning.replace("{which kinds}", () => whichKinds)];
  const rows = [
    ...DECISIONS.map(row),
    ...(keys ? [[isRange ? `${keys[0]} – ${keys.at(-1)}` : [...keys].join(" "), "Set the class"]] : []),
    ...OTHER_SHORTCUTS.map(row),
    ...POINTER,
  ];
  return rows.map(([written, meaning]) => element("tr", {}, element("th", {}, written), element("td", {}, meaning)));
}
