/** The words and buttons around the page or sheet. */

import { isComplete } from "./completion.js";
import { KINDS, VERIFIED, counted, inWords, linkInWords } from "../labels/labels.js";
import { showVersions } from "./versions.js";

const HINTS = {
  add: "Drag around the missed symbol. A digit sets its class; Esc cancels.",
  redraw: "Drag the new box. Esc cancels.",
  tie: "Click the note head. Esc cancels.",
};
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @typedef {(selector: string, text: string) => void} Write */

/** @param {import("../review.js").Review} review */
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

/** @param {import("../review.js").Review} review */
function showButtons(review) {
  const { page, selected, tool } = review.view;
  const pressed = [
    tool,
    review.mode,
    selected?.label,
    selected?.key_signature && "key",
    isComplete(page, ["accidentals"]) && "complete",
    isComplete(page, KINDS) && "completeAll",
  ];
  for (const button of review.buttons) {
    button.disabled = !review.allows(button.dataset.action);
    if (button.hasAttribute("aria-pressed")) button.ariaPressed = String(pressed.includes(button.dataset.action));
  }
}

/** @param {import("../review.js").Review} review @param {Write} write */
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

/** @param {import("../review.js").Review} review @param {Write} write */
function showSheet({ sheet }, write) {
  const { items, total, unsure, marked } = sheet;
  const name = inWords(sheet.label).toLowerCase();
  const isDone = sheet.ready && !total;
  write(".sheet-count", items.length ? `${items.length} of ${counted(total, `proposed ${name}`)}` : "");
  write(".set-aside", unsure ? `Decide on ${unsure} set aside` : "");
  write(
    ".sheet-empty",
    isDone
      ? `No proposed ${name} is left. Choose another class.`
      : sheet.failed
        ? "The sheet could not be loaded."
        : "",
  );
  write(".accept-rest", marked ? `Accept the other ${items.length - marked}` : `Accept all ${items.length || ""}`);
}

/** @param {import("../review.js").Review} review @param {Write} write */
function showPage(review, write) {
  const { page } = review.view;
  review.part(".zoom").hidden = !page;
  review.part(".no-result").hidden = !page?.run?.reason;
  if (!page) {
    write(".progress", review.root.ariaBusy === "false" ? "No page is open" : "Loading…");
    review.part("progress").value = 0;
    return write(".questions", "");
  }
  const { labelsWanted, classes, highlights } = review.queue;
  const counts = { checked: 0, total: 0, suspected: 0, unsure: 0, disputed: 0 };
  for (const each of page.labels.values()) {
    const { label, state } = each;
    if (state in counts && (state !== "suspected" || highlights(each))) counts[state] += 1;
    if (!labelsWanted.includes(label) || state === "suspected") continue;
    counts.total += 1;
    if (VERIFIED.includes(state) || state === "rejected") counts.checked += 1;
  }
  const noun = { all: "symbols", accidentals: "accidentals" }[classes] ?? `${inWords(classes).toLowerCase()}s`;
  write(".progress", `${counts.checked} of ${counts.total} ${noun} checked`);
  review.part("progress").value = counts.checked / (counts.total || 1);
  const open = [
    counts.suspected && `${counts.suspected} possible ${counts.suspected > 1 ? "misses" : "miss"}`,
    counts.unsure && `${counts.unsure} unsure`,
    counts.disputed && `${counts.disputed} disputed`,
  ];
  write(".questions", open.filter(Boolean).join(" · "));
  write(".reason", page.run?.reason ?? "");
  review.part(".overrule").hidden = !page.seems_empty;
  review.part(".overruled").hidden = !page.has_music;
  write(
    ".geometry",
    page.run?.staff_space
      ? `Staff space ${page.run.staff_space.toFixed(1)} px${page.given_staff_space ? " (set)" : ""}`
      : "Set the staff space",
  );
}

/** @param {import("../review.js").Review} review @param {Write} write */
function showSelection(review, write) {
  const { page, selected } = review.view;
  write(
    ".name",
    !selected
      ? "No box selected"
      : selected.state === "suspected"
        ? `A missed ${inWords(selected.label).toLowerCase()}?`
        : inWords(selected.label),
  );
  write(".about", selected ? describe(selected, page) : "Click a box, or press →.");
  write(".comment", selected?.versions ? "" : (selected?.comment ?? ""));
  write(".accept-text", selected?.state === "suspected" ? "Add it" : "Accept");
  write(".reject-text", selected?.state === "suspected" ? "No" : "Reject");
  showVersions(review);
}

function describe(label, page) {
  const { state, score, author, time } = label;
  const status = {
    proposed: `Proposed, score ${score.toFixed(2)}`,
    suspected: "The model drew no box here",
    disputed: "Two decisions differ",
  }[state];
  return [
    status ?? `${inWords(state)} by ${author}, ${WHEN.format(new Date(time))}`,
    state !== "disputed" && linkInWords(label, page),
  ]
    .filter(Boolean)
    .join(" · ");
}
