/** Labels as the server sends them, and words for them. */

/**
 * @typedef {[number, number]} Point
 * @typedef {[number, number, number, number]} Box x, y, width and height. A label's is in the page's stored pixels.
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
 * @property {string} [key] Of one version of a disputed label.
 * @property {{revisions: string[], until: number}} [unseen] What was shown before someone else's change just now.
 */

export const NOTE_HEAD = "note_head";
export const UNDECIDED = ["proposed", "suspected"];
export const VERIFIED = ["accepted", "corrected", "added"];
export const STATES = [...UNDECIDED, ...VERIFIED, "rejected", "unsure", "disputed"];
export const KINDS = ["accidentals", "note_heads"];
export const SIGNS = { sharp: "♯", flat: "♭", natural: "♮", double_sharp: "×", double_flat: "♭♭", note_head: "●" };
const LONGEST_COMMENT = 2000;
/** In the order of their digits. */
export const CLASSES = Object.keys(SIGNS);

/** @param {Box} box @returns {Point} */
export const centre = ([x, y, width, height]) => [x + width / 2, y + height / 2];

/** @param {Label} label */
export const kindOf = ({ label }) => (label === NOTE_HEAD ? "note_heads" : "accidentals");

/** @param {Label | undefined} label */
export const isHead = (label) => label?.label === NOTE_HEAD && label.state !== "rejected";

/**
 * The server makes such an accidental unsure. This tells the same before its answer has come.
 * @param {Label} label @param {import("./pages.js").Page} page
 */
export const hasLostItsHead = ({ state, note_head }, page) =>
  VERIFIED.includes(state) && typeof note_head === "number" && !isHead(page.labels.get(note_head));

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

/** Nothing for what can have no link. @param {Label} label @param {import("./pages.js").Page} page */
export function linkInWords({ label, key_signature, note_head, state }, page) {
  if (label === NOTE_HEAD || state === "rejected") return "";
  if (key_signature) return "in a key signature";
  return note_head === "nearest" || isHead(page.labels.get(note_head)) ? "tied to a note head" : "no note head";
}

/** An undo stores both versions of a dispute anew, under the name of whoever undid. The comment keeps whose each was. */
const RESTORED = /^(.+?)’s version, restored/;

/** @param {Label} version */
export const authorOf = ({ author, comment }) => comment?.match(RESTORED)?.[1] ?? author;

/** @param {Label} version */
export function restoredComment({ author, comment }) {
  if (RESTORED.test(comment ?? "")) return comment;
  return `${author}’s version, restored${comment ? `: ${comment}` : ""}`.slice(0, LONGEST_COMMENT);
}
