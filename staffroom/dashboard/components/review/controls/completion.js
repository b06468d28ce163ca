/** Marking a page complete and opening it again. What is said about it is read from the page afterwards. */

import { askForKinds } from "../dialogs/checklist.js";
import { askUser } from "../dialogs/prompt.js";
import { counted, inWords } from "../labels/labels.js";
import { completeKinds, isComplete, labelsIn } from "../labels/progress.js";
import { ALL } from "../labels/vocabulary.js";

/** @import { Change } from "../labels/editor.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Review } from "../review.js" */

/** A sentence names up to so many kinds, and counts them if there are more. A judgement. */
const MOST_NAMED = 3;
const AND = new Intl.ListFormat("en-GB");

/** @param {string[]} kinds */
const kindsInWords = (kinds) =>
  kinds.length > MOST_NAMED ? `${kinds.length} classes` : AND.format(kinds.map(inWords));

/** A sentence that says for which kinds the page is complete. @param {Page} page */
export function completionInWords(page) {
  const done = completeKinds(page);
  const { complete, open } = Object.groupBy(page.vocabulary.kinds, (kind) => (done.has(kind) ? "complete" : "open"));
  if (!complete) return "The page is open, and does not count as complete.";
  if (!open) return `The page is complete for ${complete.length > MOST_NAMED ? "all " : ""}${kindsInWords(complete)}.`;
  return `The page is complete for ${kindsInWords(complete)}, and open for ${kindsInWords(open)}.`;
}

/**
 * The kind that C completes: the one that the user goes through, so that nobody vouches for what they did not look for.
 * @param {Review} review
 */
export function kindInHand({ vocabulary, queue: { classes } }) {
  if (vocabulary.isPlain) return vocabulary.mainKind;
  return classes === ALL || vocabulary.kinds.includes(classes) ? classes : vocabulary.get(classes).kind;
}

/** Complete the shown page for a kind or for "all", or open it again. @param {Review} review @param {string} kind */
export function toggleComplete(review, kind) {
  if (kind !== ALL) return toggleKinds(review, [kind]);
  return review.vocabulary.isPlain ? toggleKinds(review, review.vocabulary.kinds) : completeFromList(review);
}

/**
 * Complete the shown page for these kinds. If it is complete for them already, reopen the last of them.
 * @param {Review} review @param {string[]} kinds
 */
async function toggleKinds(review, kinds) {
  const { page } = review.view;
  const seen = new Seen(review, page);
  if (isComplete(page, kinds)) {
    review.editor.commit(seen.reopening(kinds.slice(-1)));
    return review.say(`${completionInWords(page)} Z takes that back.`);
  }
  const [question] = page.inReadingOrder(labelsIn(page, kinds, ["unsure", "disputed"]));
  if (question) {
    review.view.select(question.id, true);
    return review.say(`Decide on this box before completing the page.`);
  }
  const text = seen.consequences(kinds);
  if (text && (await askUser(review, "Complete this page?", { text, confirm: "Accept and complete" })) === null) return;
  review.editor.commit(seen.completing(kinds));
  review.say(`${completionInWords(page)}${isComplete(page, kinds) ? " Press ] for the next one." : ""}`);
}

/** Let the user tick the kinds for which the shown page is complete. @param {Review} review */
async function completeFromList(review) {
  const { page } = review.view;
  const seen = new Seen(review, page);
  const answer = await askForKinds(review, page, (ticked, unticked) => {
    const [completed, reopened] = [seen.unmarked(ticked), seen.marked(unticked)];
    const sentences = [
      completed.length && `This completes the page for ${kindsInWords(completed)}.`,
      seen.consequences(ticked),
      reopened.length && `This opens the page again for ${kindsInWords(reopened)}.`,
    ];
    return sentences.filter(Boolean).join(" ") || "Nothing changes.";
  });
  if (!answer) return;
  review.editor.commit([...seen.completing(answer.ticked), ...seen.reopening(answer.unticked)]);
  review.say(completionInWords(page));
}

/**
 * A page as it was when the user was asked about it.
 *
 * A new run, a colleague's edit or another class may arrive while the question is open. The answer is about what was seen.
 */
class Seen {
  #page;
  #run;
  #marked;
  #names;
  #unchecked;
  #possibleMisses;

  /** @param {Review} review @param {Page} page */
  constructor({ vocabulary, queue }, page) {
    this.#page = page;
    this.#run = page.run?.id;
    this.#marked = new Set(page.marked);
    this.#names = new Map(vocabulary.kinds.map((kind) => [kind, vocabulary.everyNameIn(kind)]));
    /** @param {string} state */
    const labels = (state) => labelsIn(page, vocabulary.kinds, [state]);
    this.#unchecked = Map.groupBy(page.inReadingOrder(labels("proposed")), (each) => vocabulary.kindOf(each));
    this.#possibleMisses = Map.groupBy(labels("suspected").filter(queue.highlights), (each) => vocabulary.kindOf(each));
  }

  /** Those of the kinds that were marked complete. @param {string[]} kinds */
  marked(kinds) {
    return kinds.filter((kind) => this.#marked.has(kind));
  }

  /** Those of the kinds that were not. @param {string[]} kinds */
  unmarked(kinds) {
    return kinds.filter((kind) => !this.#marked.has(kind));
  }

  /** What completing would do to labels that nobody has looked at, in words. @param {string[]} kinds */
  consequences(kinds) {
    const { vocabulary } = this.#page;
    const groups = [...this.#unchecked].filter(([kind]) => kinds.includes(kind));
    const total = groups.flatMap(([, labels]) => labels).length;
    const accepted =
      groups.length > MOST_NAMED
        ? counted(total, "unchecked box")
        : AND.format(groups.map(([kind, { length }]) => vocabulary.counted(length, "unchecked", kind)));
    const places = kinds.flatMap((kind) => this.#possibleMisses.get(kind) ?? []).length;
    const sentences = [
      total && `It accepts ${accepted}.`,
      places && `It dismisses ${counted(places, "place")} where the model may have missed one.`,
    ];
    return sentences.filter(Boolean).join(" ");
  }

  /** The changes that accept what is left of these kinds, and mark them. @param {string[]} kinds @returns {Change[]} */
  completing(kinds) {
    const left = kinds.flatMap((kind) => this.#unchecked.get(kind) ?? []);
    return [
      ...left.map((before) => ({ page: this.#page, before, after: { ...before, state: "accepted" } })),
      ...this.unmarked(kinds).map((kind) => this.#mark(kind, true)),
    ];
  }

  /** The changes that take the marks of these kinds back. @param {string[]} kinds */
  reopening(kinds) {
    return this.marked(kinds).map((kind) => this.#mark(kind, false));
  }

  /** @param {string} kind @param {boolean} complete @returns {Change} */
  #mark(kind, complete) {
    const after = { kind, complete, run: this.#run, classes: this.#names.get(kind) };
    return { page: this.#page, before: { ...after, complete: !complete }, after };
  }
}
