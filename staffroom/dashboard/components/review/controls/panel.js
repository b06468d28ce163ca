/** The words and buttons around the page or sheet. */

import { asTitle, counted, inWords, linkInWords } from "../labels/labels.js";
import { isComplete, progressOf } from "../labels/progress.js";
import { showVersions } from "./versions.js";

/** @import { Label } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Review } from "../review.js" */

/** @typedef {(selector: string, text: string) => void} Write Sets the text of one part of the review. */

const HINTS = {
  add: "Drag around the missed symbol. A digit sets its class; Esc cancels.",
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
  showButtons(review);
  showSaving(review, write);
  if (review.mode === "sheet") return showSheet(review, write);
  showPage(review, write);
  showSelection(review, write);
}

/** @param {Review} review */
function showButtons(review) {
  const { page, selected, tool } = review.view;
  const { mainKind, kinds } = review.vocabulary;
  const pressedActions = [
    tool,
    review.mode,
    selected?.key_signature && "key",
    isComplete(page, [mainKind]) && "complete",
    isComplete(page, kinds) && "completeAll",
  ];
  for (const button of review.buttons) {
    const { action, label } = button.dataset;
    const isPressed = label ? label === selected?.label : pressedActions.includes(action);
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
function showSheet({ sheet }, write) {
  const { items, total, unsure, marked } = sheet;
  const name = inWords(sheet.label);
  write(".sheet-count", items.length ? `${items.length} of ${counted(total, `proposed ${name}`)}` : "");
  write(".set-aside", unsure ? `Decide on ${unsure} set aside` : "");
  if (sheet.ready && !total) write(".sheet-empty", `No proposed ${name} is left. Choose another class.`);
  else write(".sheet-empty", sheet.failed ? "The sheet could not be loaded." : "");
  write(".accept-rest", marked ? `Accept the other ${items.length - marked}` : `Accept all ${items.length || ""}`);
}

/** @param {Review} review @param {Write} write */
function showPage(review, write) {
  const { page } = review.view;
  review.part(".zoom").hidden = !page;
  review.part(".no-result").hidden = !page?.run?.reason;
  if (!page) {
    write(".progress", review.root.ariaBusy === "false" ? "No page is open" : "Loading…");
    review.part("progress").value = 0;
    return write(".questions", "");
  }
  const counts = progressOf(page, review.queue);
  write(".progress", `${counts.checked} of ${counts.total} ${filteredInWords(review)} checked`);
  review.part("progress").value = counts.checked / (counts.total || 1);
  const questions = [
    counts.suspected && `${counts.suspected} possible ${counts.suspected > 1 ? "misses" : "miss"}`,
    counts.unsure && `${counts.unsure} unsure`,
    counts.disputed && `${counts.disputed} disputed`,
  ];
  write(".questions", questions.filter(Boolean).join(" · "));
  write(".reason", page.run?.reason ?? "");
  review.part(".overrule").hidden = !page.seems_empty;
  review.part(".overruled").hidden = !page.has_music;
  const [staffSpace, source] = [page.run?.staff_space, page.given_staff_space ? " (set)" : ""];
  write(".geometry", staffSpace ? `Staff space ${staffSpace.toFixed(1)} px${source}` : "Set the staff space");
}

/** What the menu of classes lets through, as a plural. @param {Review} review */
function filteredInWords({ queue: { classes }, vocabulary }) {
  if (classes === "all") return "symbols";
  return vocabulary.kinds.includes(classes) ? inWords(classes) : `${inWords(classes)}s`;
}

/** @param {Review} review @param {Write} write */
function showSelection(review, write) {
  const { page, selected } = review.view;
  const isPossibleMiss = selected?.state === "suspected";
  if (!selected) write(".name", "No box selected");
  else write(".name", isPossibleMiss ? `A missed ${inWords(selected.label)}?` : asTitle(selected.label));
  write(".about", selected ? describe(selected, page) : "Click a box, or press →.");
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
