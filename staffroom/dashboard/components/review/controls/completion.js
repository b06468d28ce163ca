/** Marking a page complete and opening it again. What is said about it is read from the page afterwards. */

import { counted, inWords } from "../labels/labels.js";
import { isComplete, labelsIn } from "../labels/progress.js";
import { askUser } from "./prompt.js";

/** @import { Label } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Vocabulary } from "../labels/vocabulary.js" */
/** @import { Review } from "../review.js" */

/** A sentence that says for which kinds the page is complete. @param {Page} page */
export function completionInWords(page) {
  const { kinds } = page.vocabulary;
  const complete = kinds.filter((kind) => isComplete(page, [kind]));
  if (!complete.length) return "The page is open, and does not count as complete.";
  if (complete.length === kinds.length) return `The page is complete for ${kinds.map(inWords).join(" and ")}.`;
  const parts = kinds.map((kind) => `${complete.includes(kind) ? "complete" : "open"} for ${inWords(kind)}`);
  return `The page is ${parts.join(", and ")}.`;
}

/**
 * Complete the shown page for these kinds. If it is complete for them already, reopen the last of them.
 * @param {Review} review @param {string[]} kinds
 */
export async function toggleComplete(review, kinds) {
  const { view, editor, queue } = review;
  const { page } = view;
  // A new run may arrive while the question is open. The mark is about the one that was seen.
  const run = page.run?.id;
  /** @param {string} kind @param {boolean} complete */
  const mark = (kind, complete) => ({
    page,
    before: { kind, complete: !complete, run },
    after: { kind, complete, run },
  });
  if (isComplete(page, kinds)) {
    editor.commit([mark(kinds.at(-1), false)]);
    return review.say(`${completionInWords(page)} Z takes that back.`);
  }
  const [question] = page.inReadingOrder(labelsIn(page, kinds, ["unsure", "disputed"]));
  if (question) {
    view.select(question.id, true);
    return review.say(`Decide on this box before completing the page.`);
  }
  const left = page.inReadingOrder(labelsIn(page, kinds, ["proposed"]));
  const text = consequences(page.vocabulary, left, labelsIn(page, kinds, ["suspected"]).filter(queue.highlights));
  if (text && (await askUser(review, "Complete this page?", { text, confirm: "Accept and complete" })) === null) return;
  editor.commit([
    ...left.map((before) => ({ page, before, after: { ...before, state: "accepted" } })),
    ...kinds.filter((kind) => !page.marked.has(kind)).map((kind) => mark(kind, true)),
  ]);
  review.say(`${completionInWords(page)}${isComplete(page, kinds) ? " Press ] for the next one." : ""}`);
}

/**
 * What completing would do to labels that nobody has looked at, in words. Nothing if there are none.
 * @param {Vocabulary} vocabulary @param {Label[]} unchecked @param {Label[]} possibleMisses
 */
function consequences(vocabulary, unchecked, possibleMisses) {
  const byKind = Map.groupBy(unchecked, (label) => vocabulary.kindOf(label));
  // A kind's name is a plural.
  const accepted = vocabulary.kinds
    .filter((kind) => byKind.has(kind))
    .map((kind) => counted(byKind.get(kind).length, `unchecked ${inWords(kind).replace(/s$/, "")}`));
  const sentences = [];
  if (accepted.length) sentences.push(`It accepts ${accepted.join(" and ")}.`);
  if (possibleMisses.length)
    sentences.push(`It dismisses ${counted(possibleMisses.length, "place")} where the model may have missed one.`);
  return sentences.join(" ");
}
