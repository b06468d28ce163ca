/** The words and buttons around the page or sheet. */

import { sensitivityInWords } from "../dialogs/sensitivity.js";
import { asTitle, inWords, linkInWords } from "../labels/labels.js";
import { completeKinds, progressOf } from "../labels/progress.js";
import { ALL } from "../labels/vocabulary.js";
import { kindInHand } from "./completion.js";
import { showVersions } from "./versions.js";

/** @import { Label } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Review } from "../review.js" */

/** @typedef {(selector: string, text: string) => void} Write Sets the text of one part of the review. */

const HINTS = {
  add: "Drag around the missed symbol. A class’s key, or /, sets its class; Esc cancels.",
  redraw: "Drag the new box. Esc cancels.",
  tie: "Click the note head. Esc cancels.",
};
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Bring all words and buttons up to date with the review's state. @param {Review} review */
export function showState(review) {
  /** @type {Write} */
  const write = (selector, text) => {
    const part = review.part(selector);
    if (part.textContent !== text) part.textContent = text;
  };
  review.root.dataset.mode = review.mode;
  const complete = completeKinds(review.view.page);
  showButtons(review, complete);
  showSaving(review, write);
  if (review.mode === "sheet") return showSheet(review, write);
  showPage(review, write);
  showCompletion(review, complete, write);
  showSelection(review, write);
}

/** @param {Review} review @param {Set<string>} complete */
function showButtons(review, complete) {
  const { selected, tool } = review.view;
  const pressedActions = [
    tool,
    review.mode,
    selected?.key_signature && "key",
    complete.has(kindInHand(review)) && "complete",
    complete.size === review.vocabulary.kinds.length && "completeAll",
  ];
  /** @type {Record<string, string>} Of the buttons that share an action, the one with this value is pressed. */
  const pressedValues = { relabel: selected?.label, shape: selected?.shape };
  for (const button of review.root.querySelectorAll("button")) {
    const { action, value } = button.dataset;
    if (!action) continue;
    const isPressed = value ? value === pressedValues[action] : pressedActions.includes(action);
    button.disabled = !review.allows(action);
    if (button.hasAttribute("aria-pressed")) button.ariaPressed = String(isPressed);
  }
}

/** @param {Review} review @param {Write} write */
function showSaving(review, write) {
  const { outbox, view } = review;
  const problem = outbox.problem || review.outage;
  const where = outbox.unprotected ? "in this tab, so keep it open. They" : "in this browser, and";
  write(".trouble", problem && `${problem} Your edits wait ${where} are sent as soon as it can take them.`);
  write(".toast", review.message || HINTS[view.tool] || "");
  const notices = Object.values(outbox.notices);
  const refused = notices.filter(({ outcome }) => outcome === "refused").length;
  review.part(".notices").hidden = !notices.length;
  write(".notices span", [...new Set(notices.map(({ note }) => note))].join("\n"));
  write(".saving", outbox.size ? `${outbox.size} unsaved` : refused ? `${refused} not stored` : "✓ Saved");
  review.part(".saving").classList.toggle("waiting", Boolean(outbox.problem || refused));
}

/** @param {Review} review @param {Write} write */
function showSheet({ sheet, vocabulary }, write) {
  const { items, total, unsure, marked, label } = sheet;
  const name = inWords(label);
  write(".sheet-search .title", vocabulary.titleOf(label));
  write(".sheet-count", items.length ? `${items.length} of ${vocabulary.counted(total, "proposed", label)}` : "");
  write(".set-aside", unsure ? `Decide on ${unsure} set aside` : "");
  if (sheet.ready && !total) write(".sheet-empty", `No proposed ${name} is left. Choose another class.`);
  else write(".sheet-empty", sheet.failed ? "The sheet could not be loaded." : "");
  write(".accept-rest", marked ? `Accept the other ${items.length - marked}` : `Accept all ${items.length || ""}`);
}

/** @param {Review} review @param {Write} write */
function showPage(review, write) {
  const { view, queue, vocabulary, presence } = review;
  const { page } = view;
  write(".filter-search .title", vocabulary.titleOf(queue.classes));
  review.part(".zoom").hidden = !page;
  // On a page in a notation that the model does not know, the user's own boxes make its verdict beside the point.
  review.part(".no-result").hidden = !page?.run?.reason || (!page.seems_empty && page.labels.size > 0);
  if (!page) {
    write(".progress", review.root.ariaBusy === "false" ? "No page is open" : "Loading…");
    review.part("progress").value = 0;
    return write(".questions", "");
  }
  const counts = progressOf(page, queue);
  write(".progress", `${counts.checked} of ${counts.total} ${vocabulary.pluralOf(queue.classes)} checked`);
  review.part("progress").value = counts.checked / (counts.total || 1);
  const questions = [
    counts.suspected && `${counts.suspected} possible ${counts.suspected > 1 ? "misses" : "miss"}`,
    counts.unsure && `${counts.unsure} unsure`,
    counts.disputed && `${counts.disputed} disputed`,
    page.awaits_model && "the model has yet to look again",
    presence.page === page.id && presence.others.length && `also open with ${presence.others.join(", ")}`,
  ];
  write(".questions", questions.filter(Boolean).join(" · "));
  write(".sensitivity-now", page.sensitivity ? `Sensitivity ${sensitivityInWords(page.sensitivity)}` : "Sensitivity");
  write(".reason", page.run?.reason ?? "");
  review.part(".overrule").hidden = !page.seems_empty;
  review.part(".overruled").hidden = !page.has_music;
  const [staffSpace, source] = [page.run?.staff_space, page.given_staff_space ? " (set)" : ""];
  write(".geometry", staffSpace ? `Staff space ${staffSpace.toFixed(1)} px${source}` : "Set the staff space");
}

/** Name the buttons that complete a page. @param {Review} review @param {Set<string>} complete @param {Write} write */
function showCompletion(review, complete, write) {
  const { kinds, isPlain } = review.vocabulary;
  const kind = kindInHand(review);
  write(".main-kind", asTitle(kind));
  review.part(".main-kind").parentElement.hidden = kind === ALL;
  review.part(".other-kinds").hidden = kinds.length === 1 && kind !== ALL;
  write(".other-kinds kbd", kind === ALL ? "C" : "");
  const some = complete.size ? `${complete.size} of ${kinds.length} classes…` : "All or some classes…";
  write(".other-kinds .title", isPlain ? `${asTitle(kinds.at(-1))} too` : some);
}

/** @param {Review} review @param {Write} write */
function showSelection(review, write) {
  const { vocabulary, decisions } = review;
  const { page, selected } = review.view;
  const isPossibleMiss = selected?.state === "suspected";
  if (!selected) write(".name", "No box selected");
  else if (isPossibleMiss) write(".name", `A missed ${inWords(selected.label)}?`);
  else write(".name", [asTitle(selected.label), selected.shape].filter(Boolean).join(", "));
  const next = vocabulary.isPlain ? "" : ` A box that you draw becomes: ${inWords(decisions.classToAdd)}.`;
  write(".about", selected ? describe(selected, page) : `Click a box, or press →.${next}`);
  review.part(".tools").classList.toggle("on-head", review.allows("shape"));
  write(".comment", selected?.versions ? "" : (selected?.comment ?? ""));
  write(".accept-text", isPossibleMiss ? "Add it" : "Accept");
  write(".reject-text", isPossibleMiss ? "No" : "Reject");
  showVersions(review);
}

/** A label's state and link, in words. @param {Label} label @param {Page} page */
function describe(label, page) {
  const { state, score, author, time } = label;
  if (state === "disputed") return "Two decisions differ";
  let status = "The model drew no box here";
  if (state === "proposed") status = `Proposed, score ${score.toFixed(2)}`;
  else if (state !== "suspected") status = `${asTitle(state)} by ${author}, ${WHEN.format(new Date(time))}`;
  return [status, linkInWords(label, page)].filter(Boolean).join(" · ");
}
