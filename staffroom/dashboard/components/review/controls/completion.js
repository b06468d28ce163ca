/** Marking a page complete and opening it again. What is said about it is read from the page afterwards. */

import { KINDS, counted, hasLostItsHead, kindOf } from "../labels/labels.js";

const OPEN = ["proposed", "unsure", "disputed"];

/** @param {import("../labels/pages.js").Page} page @param {string[]} kinds @param {string[]} states */
function labelsIn(page, kinds, states) {
  const stateOf = (label) => (hasLostItsHead(label, page) ? "unsure" : label.state);
  return [...page.labels.values()].filter((label) => kinds.includes(kindOf(label)) && states.includes(stateOf(label)));
}

/** @param {import("../labels/pages.js").Page | undefined} page @param {string[]} kinds */
export function isComplete(page, kinds) {
  if (!page || !kinds.every((kind) => page.marked.has(kind))) return false;
  return !labelsIn(page, kinds, OPEN).length;
}

/** @param {import("../labels/pages.js").Page} page */
export function completionInWords(page) {
  const [accidentals, heads] = KINDS.map((kind) => isComplete(page, [kind]));
  if (accidentals && heads) return "The page is complete for accidentals and note heads.";
  if (accidentals) return "The page is complete for accidentals, and open for note heads.";
  if (heads) return "The page is open for accidentals, and complete for note heads.";
  return "The page is open, and does not count as complete.";
}

/** Complete the shown page for these kinds, or reopen the last of them. @param {import("../review.js").Review} review @param {string[]} kinds */
export async function toggleComplete(review, kinds) {
  const { view, editor, queue } = review;
  const { page } = view;
  // A new run may arrive while the question is open. The mark is about the one that was seen.
  const run = page.run?.id;
  const mark = (kind, complete) => ({
    page,
    before: { kind, complete: !complete, run },
    after: { kind, complete, run },
  });
  const among = (...states) => labelsIn(page, kinds, states);
  if (isComplete(page, kinds)) {
    editor.commit([mark(kinds.at(-1), false)]);
    return review.say(`${completionInWords(page)} Z takes that back.`);
  }
  const [question] = page.inReadingOrder(among("unsure", "disputed"));
  if (question) {
    view.select(question.id, true);
    return review.say(`Decide on this box before completing the page.`);
  }
  const left = page.inReadingOrder(among("proposed"));
  const text = consequences(left, among("suspected").filter(queue.highlights));
  if (text && (await review.prompt("Complete this page?", { text, confirm: "Accept and complete" })) === null) return;
  editor.commit([
    ...left.map((before) => ({ page, before, after: { ...before, state: "accepted" } })),
    ...kinds.filter((kind) => !page.marked.has(kind)).map((kind) => mark(kind, true)),
  ]);
  review.say(`${completionInWords(page)}${isComplete(page, kinds) ? " Press ] for the next one." : ""}`);
}

/** @param {import("../labels/labels.js").Label[]} unchecked @param {import("../labels/labels.js").Label[]} possibleMisses */
function consequences(unchecked, possibleMisses) {
  const { accidentals, note_heads } = Object.groupBy(unchecked, kindOf);
  const accepted = [
    accidentals && counted(accidentals.length, "unchecked accidental"),
    note_heads && counted(note_heads.length, "unchecked note head"),
  ].filter(Boolean);
  return [
    accepted.length && `It accepts ${accepted.join(" and ")}.`,
    possibleMisses.length &&
      `It dismisses ${counted(possibleMisses.length, "place")} where the model may have missed one.`,
  ]
    .filter(Boolean)
    .join(" ");
}
