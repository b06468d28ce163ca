/** Labels as the server sends them, and words for them. */

/**
 * @typedef {[number, number, number, number]} Box x, y, width and height in the page's pixels.
 * @typedef {object} Label
 * @property {number} id
 * @property {string} label
 * @property {Box} box
 * @property {number} score
 * @property {string} state
 * @property {number} [doubt]
 * @property {number} [run] The run that proposed it.
 * @property {string[]} [revisions] The keys of the decisions that an edit would replace.
 * @property {Label[]} [versions] The rival decisions of a disputed label.
 * @property {number | "nearest" | null} [note_head] With "nearest", the server chooses.
 * @property {boolean} [key_signature]
 * @property {string} [author]
 * @property {string} [time]
 * @property {string} [comment]
 */

export const NOTE_HEAD = "note_head";
export const UNDECIDED = ["proposed", "suspected"];
export const VERIFIED = ["accepted", "corrected", "added"];
export const SIGNS = { sharp: "♯", flat: "♭", natural: "♮", double_sharp: "×", double_flat: "♭♭", note_head: "●" };
/** In the order of their digits. */
export const CLASSES = Object.keys(SIGNS);

/** @param {Box} box */
export const centre = ([x, y, width, height]) => [x + width / 2, y + height / 2];

/** @param {Label} label */
export const kindOf = ({ label }) => (label === NOTE_HEAD ? "note_heads" : "accidentals");

/** @param {Label | undefined} label */
export const isHead = (label) => label?.label === NOTE_HEAD && label.state !== "rejected";

/** Intersection over union. @param {Box} a @param {Box} b */
export function overlap(a, b) {
  const side = (axis) =>
    Math.max(0, Math.min(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - Math.max(a[axis], b[axis]));
  const shared = side(0) * side(1);
  return shared / (a[2] * a[3] + b[2] * b[3] - shared);
}

/** @param {string} name */
export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replace("_", " ");

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** An element whose children may be text, which stays text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
