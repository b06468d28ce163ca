/** The words and buttons around the page or sheet. */

import { NOTE_HEAD, VERIFIED, counted, element, inWords, isHead } from "./labels.js";

const HINTS = {
  add: "Drag around the missed symbol. A digit sets its class; Esc cancels.",
  redraw: "Drag the new box. Esc cancels.",
  tie: "Click the note head. Esc cancels.",
};
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {import("./review.js").Review} review */
export function showState(review) {
  const { view, sheet, outbox } = review;
  const write = (selector, text) => {
    const part = review.part(selector);
    if (part.textContent !== text) part.textContent = text;
  };
  const { page, selected } = view;
  const pressed = [
    view.tool,
    review.mode,
    selected?.label,
    selected?.key_signature && "key",
    view.isComplete(["accidentals"]) && "complete",
    view.isComplete(["accidentals", "note_heads"]) && "completeAll",
  ];
  for (const button of review.buttons) {
    button.disabled = !review.allows(button.dataset.action);
    if (button.hasAttribute("aria-pressed")) button.ariaPressed = String(pressed.includes(button.dataset.action));
  }
  review.root.dataset.mode = review.mode;
  const trouble = outbox.problem && `${outbox.problem} Your edits wait in this browser, and are sent when it is back.`;
  write(".toast", review.message || HINTS[view.tool] || trouble || "");
  write(".saving", outbox.size ? `${outbox.size} unsaved` : "✓ Saved");
  review.part(".saving").classList.toggle("waiting", Boolean(trouble));
  if (review.mode === "sheet") {
    const name = inWords(sheet.label).toLowerCase();
    write(
      ".sheet-count",
      sheet.items.length ? `${sheet.items.length} of ${counted(sheet.total, `proposed ${name}`)}` : "",
    );
    write(
      ".sheet-empty",
      sheet.ready && !sheet.items.length ? `No proposed ${name} is left. Choose another class.` : "",
    );
    return write(
      ".accept-rest",
      sheet.marked ? `Accept the other ${sheet.items.length - sheet.marked}` : `Accept all ${sheet.items.length}`,
    );
  }
  if (!page) return;
  const { labelsWanted, classes } = review.queue;
  const counts = { checked: 0, total: 0, suspected: 0, unsure: 0, disputed: 0 };
  for (const { label, state } of page.labels.values()) {
    if (state in counts && (state !== "suspected" || labelsWanted.includes(label))) counts[state] += 1;
    if (!labelsWanted.includes(label) || state === "suspected") continue;
    counts.total += 1;
    counts.checked += VERIFIED.includes(state) || state === "rejected";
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
  review.part(".no-result").hidden = !page.run?.reason;
  review.part(".overrule").hidden = !page.seems_empty;
  review.part(".overruled").hidden = !page.has_music;
  write(
    ".geometry",
    page.run?.staff_space
      ? `Staff space ${page.run.staff_space.toFixed(1)} px${page.given_staff_space ? " (set)" : ""}`
      : "Set the staff space",
  );
  write(
    ".name",
    !selected
      ? "No box selected"
      : selected.state === "suspected"
        ? `A missed ${inWords(selected.label).toLowerCase()}?`
        : inWords(selected.label),
  );
  write(".about", selected ? describe(selected, page) : "Click a box, or press →.");
  write(".comment", selected?.comment ?? "");
  write(".accept-text", selected?.state === "suspected" ? "Add it" : "Accept");
  write(".reject-text", selected?.state === "suspected" ? "No" : "Reject");
  showVersions(review, selected);
}

function link({ label, key_signature, note_head, state }, page) {
  if (label === NOTE_HEAD || state === "rejected") return [];
  return [
    key_signature
      ? "in a key signature"
      : note_head === "nearest" || isHead(page.labels.get(note_head))
        ? "tied to a note head"
        : "no note head",
  ];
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
    ...(state === "disputed" ? [] : link(label, page)),
  ].join(" · ");
}

function showVersions(review, selected) {
  const [list, { view }] = [review.part(".versions"), review];
  if (list.shown === selected?.versions) return;
  list.shown = selected?.versions;
  list.replaceChildren(
    ...(selected?.versions ?? []).map((version) => {
      const what = VERIFIED.includes(version.state)
        ? [
            inWords(version.label).toLowerCase(),
            `${version.box[2]} × ${version.box[3]} at ${version.box[0]}, ${version.box[1]}`,
            ...link(version, view.page),
          ]
        : [version.state];
      const onclick = () => review.run(() => view.keep(version));
      return element(
        "button",
        { onclick },
        element("strong", {}, `Keep ${version.author}’s`),
        element("small", {}, [...what, version.comment].filter(Boolean).join(" · ")),
      );
    }),
  );
}
