/** The list in which a page is completed, or opened again, class by class. */

import { element } from "../../shared/elements.js";
import { asTitle, counted } from "../labels/labels.js";
import { completeKinds, labelsIn } from "../labels/progress.js";
import { matching } from "./picker.js";
import { answerOf } from "./prompt.js";

/** @import { Page } from "../labels/page.js" */
/** @import { Review } from "../review.js" */

/**
 * Ask for which kinds the page is complete. All start ticked, but for those with a box that waits for a decision.
 * @param {Review} review @param {Page} page
 * @param {(ticked: string[], unticked: string[]) => string} explain Says what confirming would do.
 * @returns {Promise<{ticked: string[], unticked: string[]} | null>} Null if the user cancels.
 */
export async function askForKinds(review, page, explain) {
  const [dialog, field, list] = [".checklist", ".checklist input", ".kinds"].map((selector) => review.part(selector));
  const rows = rowsOf(page);
  /** @param {boolean} ticked */
  const kindsWith = (ticked) =>
    rows.filter(({ box }) => !box.disabled && box.checked === ticked).map(({ kind }) => kind);
  const describe = () => (review.part(".checklist .effect").textContent = explain(kindsWith(true), kindsWith(false)));
  const found = () => matching(rows, field.value);
  /** @param {boolean} ticked */
  const tickAll = (ticked) => () => {
    for (const { box } of found()) box.checked = ticked && !box.disabled;
    describe();
  };
  field.value = "";
  field.hidden = !review.vocabulary.isLarge;
  field.oninput = () => list.replaceChildren(...found().map(({ row }) => row));
  // Enter in the search box must not vouch for the classes that it hides.
  field.onkeydown = (/** @type {KeyboardEvent} */ event) => event.key !== "Enter";
  list.onchange = describe;
  review.part(".tick-all").onclick = tickAll(true);
  review.part(".tick-none").onclick = tickAll(false);
  field.oninput();
  describe();
  const isConfirmed = await answerOf(review, dialog, review.part(".checklist .primary"));
  return isConfirmed ? { ticked: kindsWith(true), unticked: kindsWith(false) } : null;
}

/** A row for each kind, with those first that have boxes on the page. @param {Page} page */
function rowsOf(page) {
  const { vocabulary, states } = page;
  /** @param {string[]} wanted */
  const byKind = (wanted) => Map.groupBy(labelsIn(page, vocabulary.kinds, wanted), (each) => vocabulary.kindOf(each));
  const [questions, unchecked, verified] = [["unsure", "disputed"], ["proposed"], states.verified].map(byKind);
  const complete = completeKinds(page);
  /** @param {string} kind */
  const statusOf = (kind) => {
    if (questions.has(kind)) return `${questions.get(kind).length} to decide first`;
    if (unchecked.has(kind)) return `${unchecked.get(kind).length} unchecked`;
    const boxes = verified.has(kind) ? counted(verified.get(kind).length, "box") : "no boxes";
    return complete.has(kind) ? `✓ complete, ${boxes}` : boxes;
  };
  /** @param {string} kind */
  const isEmpty = (kind) => Number(![questions, unchecked, verified].some((each) => each.has(kind)));
  return vocabulary.kinds
    .toSorted((a, b) => isEmpty(a) - isEmpty(b))
    .map((kind) => {
      const [title, disabled] = [asTitle(kind), questions.has(kind)];
      const box = /** @type {HTMLInputElement} */ (
        element("input", { type: "checkbox", checked: !disabled, disabled })
      );
      const row = element("label", {}, box, element("span.title", {}, title), element("small", {}, statusOf(kind)));
      return { kind, title, box, row };
    });
}
