/** What each button and key does, and when it can. */

import { completionInWords, toggleComplete } from "./completion.js";
import { CLASSES, KINDS, NOTE_HEAD, counted } from "../labels/labels.js";
import { setStaffSpace } from "./staffspace.js";

/** @param {import("../review.js").Review} review @returns {Record<string, [() => unknown, Function]>} */
export function actionsOf(review) {
  const { view, sheet } = review;
  const always = () => true;
  const onSheet = () => review.mode === "sheet";
  const onPage = () => !onSheet() && view.page;
  const onSymbol = () => onPage() && view.selected;
  const onAccidental = () => onSymbol() && view.selected.label !== NOTE_HEAD;
  const sheetReady = () => onSheet() && sheet.ready && sheet.items.length;
  const tool = (name) => () => (view.tool = view.tool === name ? null : name);
  const zoom = (factor) =>
    view.viewport.zoom(
      factor,
      view.selected && view.viewport.sees(view.selected) ? view.viewport.centreOf(view.selected) : undefined,
    );
  const marked = () => onSheet() && sheet.marks.length;
  const revisit = async (changes, how) => {
    await (onSheet() ? sheet.open() : view.open(changes[0].page.id, changes[0].after.id));
    if (changes.some(({ after }) => after.kind))
      review.say(onSheet() ? `${how}: completing or reopening a page.` : `${how}. ${completionInWords(view.page)}`);
    else if (onSheet()) review.say(`${how}: ${counted(changes.length, "decision")}.`);
  };
  return {
    accept: [() => onSymbol() || (sheetReady() && sheet.seen), () => (onSheet() ? sheet.acceptRest() : view.accept())],
    reject: [() => onSymbol() || onSheet(), () => (onSheet() ? sheet : view).reject()],
    ...Object.fromEntries(CLASSES.map((name) => [name, [always, () => (onSheet() ? sheet : view).relabel(name)]])),
    unsure: [onSymbol, () => view.setAside()],
    key: [onAccidental, () => view.toggleKey()],
    nudge: [onSymbol, (...how) => view.nudge(...how)],
    next: [() => onPage() || sheetReady(), () => (onSheet() ? sheet.skip() : view.step(1))],
    previous: [onPage, () => view.step(-1)],
    undo: [
      () => marked() || review.editor.done.length,
      () => (marked() ? sheet.unmark() : revisit(review.editor.undo(), "Undone")),
    ],
    redo: [() => review.editor.undone.length, () => revisit(review.editor.redo(), "Redone")],
    complete: [onPage, () => toggleComplete(review, ["accidentals"])],
    completeAll: [onPage, () => toggleComplete(review, KINDS)],
    nextPage: [onPage, () => view.turn(1)],
    previousPage: [onPage, () => view.turn(-1)],
    add: [onPage, tool("add")],
    redraw: [onSymbol, tool("redraw")],
    tie: [onAccidental, tool("tie")],
    cancel: [onPage, () => view.select(view.tool ? view.selectedId : null)],
    zoomIn: [onPage, () => zoom(1.5)],
    zoomOut: [onPage, () => zoom(1 / 1.5)],
    fit: [onPage, () => view.viewport.zoom(0)],
    staffSpace: [onPage, () => setStaffSpace(review)],
    hasMusic: [onPage, () => review.whileLoading(view.page.set("has-music", true))],
    undoHasMusic: [onPage, () => review.whileLoading(view.page.set("has-music", false))],
    page: [always, () => review.showPageOrAnother(view.page?.id ?? review.data.page)],
    setAside: [always, () => review.showSetAside(onSheet() ? sheet.label : "all")],
    forgetNotices: [always, () => review.outbox.forgetNotices()],
    sheet: [() => !review.pages.blind, () => review.showSheet()],
    help: [always, () => review.part(".help").showModal()],
  };
}
