/** How far a page's review is. The groups of states come from the server, so that both sides count alike. */

/** @import { Label } from "./labels.js" */
/** @import { Page } from "./page.js" */
/** @import { Queue } from "./queue.js" */

/**
 * @typedef {object} StateGroups See `editing_rules` in core/workspace/review/editing.py.
 * @property {string[]} all
 * @property {string[]} undecided Only a model has spoken.
 * @property {string[]} verified A person vouches for the box.
 * @property {string[]} checked A person has verified or rejected it.
 * @property {string[]} open A page is not complete while a label is in one of these.
 */

/**
 * The page's labels of these kinds and states.
 *
 * A verified sign whose note head has been taken away counts as unsure, as it will once the server has answered.
 * @param {Page} page @param {string[]} kinds @param {string[]} states
 */
export function labelsIn(page, kinds, states) {
  const wanted = new Set(kinds);
  return [...page.labels.values()].filter((label) => {
    const hasLostItsHead = isVerified(label, page) && typeof label.note_head === "number" && !page.headOf(label);
    return wanted.has(page.vocabulary.kindOf(label)) && states.includes(hasLostItsHead ? "unsure" : label.state);
  });
}

/** Whether a person vouches for the label. @param {Label} label @param {Page} page */
export const isVerified = (label, page) => page.states.verified.includes(label.state);

/**
 * The state that a label takes when a person vouches for it. What no model drew a box for is always "added".
 * @param {Label} label @param {"accepted" | "corrected"} otherwise
 */
export const stateWhenVerified = ({ run, state }, otherwise) =>
  run && !["suspected", "added"].includes(state) ? otherwise : "added";

/**
 * The kinds that are marked complete, and of which no label is open.
 * @param {Page | undefined} page @returns {Set<string>}
 */
export function completeKinds(page) {
  if (!page?.marked.size) return new Set();
  const { vocabulary, marked, states } = page;
  const open = new Set(labelsIn(page, [...marked], states.open).map((label) => vocabulary.kindOf(label)));
  return new Set(vocabulary.kinds.filter((kind) => marked.has(kind) && !open.has(kind)));
}

/** Whether the page is complete for all these kinds. @param {Page | undefined} page @param {string[]} kinds */
export const isComplete = (page, kinds) => completeKinds(page).isSupersetOf(new Set(kinds));

/**
 * How many boxes of the queue's classes are checked, out of how many, and how many questions the page holds.
 * @param {Page} page @param {Queue} queue
 */
export function progressOf(page, queue) {
  const counts = { checked: 0, total: 0, suspected: 0, unsure: 0, disputed: 0 };
  for (const each of page.labels.values()) {
    const { label, state } = each;
    if (state === "suspected") {
      if (queue.highlights(each)) counts.suspected += 1;
      continue;
    }
    if (state === "unsure" || state === "disputed") counts[state] += 1;
    if (!queue.labelsWanted.has(label)) continue;
    counts.total += 1;
    if (page.states.checked.includes(state)) counts.checked += 1;
  }
  return counts;
}
