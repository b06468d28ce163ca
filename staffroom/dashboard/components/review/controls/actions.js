/** What each button and key does, and when it can. */

import { counted } from "../labels/labels.js";
import { completionInWords, toggleComplete } from "./completion.js";
import { setStaffSpace } from "./staffspace.js";

/** @import { Change } from "../labels/editor.js" */
/** @import { Review } from "../review.js" */
/** @import { Tool } from "../views/pageview.js" */

/** @typedef {[isPossible: () => unknown, perform: (...parameters: any[]) => unknown]} Action */

/** How much one press of + enlarges the page. A judgement. */
const ZOOM_STEP = 1.5;

/**
 * Every action of the review, under the name by which buttons (`data-action`) and keys (keys.js) call it.
 * @param {Review} review @returns {Record<string, Action>}
 */
export function actionsOf(review) {
  const { view, decisions, sheet, vocabulary } = review;
  const always = () => true;
  const onSheet = () => review.mode === "sheet";
  const onPage = () => !onSheet() && view.page;
  const onSymbol = () => onPage() && view.selected;
  const onLinkable = () => onSymbol() && vocabulary.canLink(view.selected.label);
  const sheetReady = () => onSheet() && sheet.ready && sheet.items.length;
  const sheetHasMarks = () => onSheet() && sheet.marks.length;
  /** @param {Tool} name */
  const toggleTool = (name) => (view.tool = view.tool === name ? null : name);
  /** Around the selected box, if it is in sight. @param {number} factor */
  const zoom = (factor) => {
    const { viewport, selected } = view;
    viewport.zoom(factor, selected && viewport.sees(selected) ? viewport.centreOf(selected) : undefined);
  };
  /** Show what was just undone or redone. @param {Change[]} changes @param {string} how */
  const revisit = async (changes, how) => {
    await (onSheet() ? sheet.open() : view.open(changes[0].page.id, changes[0].after.id));
    if (changes.some(({ after }) => after.kind))
      review.say(onSheet() ? `${how}: completing or reopening a page.` : `${how}. ${completionInWords(view.page)}`);
    else if (onSheet()) review.say(`${how}: ${counted(changes.length, "decision")}.`);
  };
  return {
    accept: [
      () => onSymbol() || (sheetReady() && sheet.seen),
      () => (onSheet() ? sheet.acceptRest() : decisions.accept()),
    ],
    reject: [() => onSymbol() || onSheet(), () => (onSheet() ? sheet : decisions).reject()],
    relabel: [always, (name) => (onSheet() ? sheet : decisions).relabel(name)],
    unsure: [onSymbol, () => decisions.setAside()],
    key: [onLinkable, () => decisions.toggleKey()],
    nudge: [onSymbol, (across, down, resize) => decisions.nudge(across, down, resize)],
    next: [() => onPage() || sheetReady(), () => (onSheet() ? sheet.skip() : view.step(1))],
    previous: [onPage, () => view.step(-1)],
    undo: [
      () => sheetHasMarks() || review.editor.done.length,
      () => (sheetHasMarks() ? sheet.unmark() : revisit(review.editor.undo(), "Undone")),
    ],
    redo: [() => review.editor.undone.length, () => revisit(review.editor.redo(), "Redone")],
    complete: [onPage, () => toggleComplete(review, [vocabulary.mainKind])],
    completeAll: [onPage, () => toggleComplete(review, vocabulary.kinds)],
    nextPage: [onPage, () => view.turn(1)],
    previousPage: [onPage, () => view.turn(-1)],
    add: [onPage, () => toggleTool("add")],
    redraw: [onSymbol, () => toggleTool("redraw")],
    tie: [onLinkable, () => toggleTool("tie")],
    cancel: [onPage, () => view.select(view.tool ? view.selectedId : null)],
    zoomIn: [onPage, () => zoom(ZOOM_STEP)],
    zoomOut: [onPage, () => zoom(1 / ZOOM_STEP)],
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
