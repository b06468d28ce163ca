/** Labels as the server sends them, the geometry of their boxes, and words for them. */

/** @import { Page } from "./page.js" */

/**
 * @typedef {[number, number]} Point
 * @typedef {[number, number, number, number]} Box x, y, width and height. A label's is in the page's stored pixels.
 *
 * @typedef {object} Label A box around a sign, with its state of review.
 * @property {number} id
 * @property {string} label The name of its class.
 * @property {Box} box
 * @property {number} score
 * @property {string} state
 * @property {number} [doubt]
 * @property {number} [run] The run of a model that proposed it.
 * @property {string[]} [revisions] The keys of the decisions that an edit would replace.
 * @property {Label[]} [versions] The rival decisions of a disputed label.
 * @property {number | "nearest" | null} [note_head] The id of the label it is linked to. With "nearest", the server
 *   chooses.
 * @property {boolean} [key_signature]
 * @property {string | null} [shape] Of a note head, if it is known.
 * @property {string} [author]
 * @property {string} [time]
 * @property {string} [comment]
 * @property {string} [key] Names one version of a disputed label.
 * @property {{revisions: string[], until: number}} [unseen] What was shown before someone else's change just now.
 */

/** The middle of a box. @param {Box} box @returns {Point} */
export const centre = ([x, y, width, height]) => [x + width / 2, y + height / 2];

/** How much two boxes overlap, as their intersection over their union. @param {Box} a @param {Box} b */
export function overlap(a, b) {
  const [sharedWidth, sharedHeight] = [0, 1].map((axis) =>
    Math.max(0, Math.min(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - Math.max(a[axis], b[axis])),
  );
  const shared = sharedWidth * sharedHeight;
  return shared / (a[2] * a[3] + b[2] * b[3] - shared);
}

/** The name of a class, kind or state as it is written within a sentence. @param {string} name */
export const inWords = (name) => name.replaceAll("_", " ");

/** The name of a class, kind or state as it is written on a button. @param {string} name */
export const asTitle = (name) => name[0].toUpperCase() + inWords(name.slice(1));

/** A number with its noun, such as "1 place" or "2 boxes". @param {number} number @param {string} noun */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : noun.endsWith("x") ? "es" : "s"}`;

/** What a label is linked to, in words. Nothing for one that can have no link. @param {Label} label @param {Page} page */
export function linkInWords(label, page) {
  if (!page.vocabulary.canLink(label.label) || label.state === "rejected") return "";
  if (label.key_signature) return "in a key signature";
  return label.note_head === "nearest" || page.headOf(label) ? "linked to a note head" : "no note head";
}

/**
 * An undo stores both versions of a dispute anew, under the name of whoever undid. The comment keeps whose each was.
 */
const RESTORED = /^(.+?)’s version, restored/;

/** Whose decision a version of a disputed label is, even if someone else's undo restored it. @param {Label} version */
export const authorOf = ({ author, comment }) => comment?.match(RESTORED)?.[1] ?? author;

/** The comment with which an undo stores a version again. @param {Label} version @param {number} maxLength */
export function restoredComment({ author, comment }, maxLength) {
  if (RESTORED.test(comment ?? "")) return comment;
  return `${author}’s version, restored${comment ? `: ${comment}` : ""}`.slice(0, maxLength);
}
