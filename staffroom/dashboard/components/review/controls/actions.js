/** What each button and key does, and when it can. */

import { setSensitivity } from "../dialogs/sensitivity.js";
import { setStaffSpace } from "../dialogs/staffspace.js";
import { counted } from "../labels/labels.js";
import { ALL } from "../labels/vocabulary.js";
import { showSearch } from "./address.js";
import { completionInWords, kindInHand, toggleComplete } from "./completion.js";

/** @import { Change } from "../labels/editor.js" */
/** @import { Review } from "../review.js" */
/** @import { Tool } from "../views/pageview.js" */

/** @typedef {[isPossible: () => unknown, perform: (...parameters: any[]) => unknown]} Action */

/** How much one press of + enlarges the page. A judgement. */
const ZOOM_STEP = 1.5;

/** These open a search box, and do not wait for earlier actions: the letters that follow would be taken for keys. */
export const AT_ONCE = ["chooseClass", "chooseFilter", "chooseSheet"];

/**
 * Every action of the review, under the name by which buttons (`data-action`) and keys (keys.js) call it.
 * @param {Review} review @returns {Record<string, Action>}
 */
export function actionsOf(review) {
  const { view, decisions, sheet, vocabulary, classes } = review;
  const always = () => true;
  const onSheet = () => review.mode === "sheet";
  const onPage = () => !onSheet() && view.page;
  const onSymbol = () => onPage() && view.selected;
  const onLinkable = () => onSymbol() && vocabulary.canLink(view.selected.label);
  const onHead = () => onSymbol() && vocabulary.isHeadClass(view.selected.label);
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
    relabel: [always, (name, item) => (onSheet() ? sheet.relabel(name, item) : decisions.relabel(name))],
    chooseClass: [
      () => !onSheet() || sheet.current,
      () => {
        // The pointer may leave the crop while the user types.
        const item = sheet.current;
        classes.askForClass("Set the class", (name) => review.perform("relabel", name, item));
      },
    ],
    chooseFilter: [
      always,
      () => classes.askForFilter("Go through", (name) => review.run(() => review.applyFilters({ classes: name }))),
    ],
    chooseSheet: [always, () => classes.askForSheet((name) => review.run(() => review.showSheet(name)))],
    shape: [onHead, (shape) => decisions.setShape(shape)],
    nextShape: [onHead, () => decisions.setShape(decisions.nextShape)],
    findMore: [
      () => onSymbol() && !review.pages.blind && !["suspected", "rejected"].includes(view.selected.state),
      () => showSearch(review),
    ],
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
    complete: [onPage, () => toggleComplete(review, kindInHand(review))],
    completeAll: [onPage, () => toggleComplete(review, ALL)],
    nextPage: [onPage, () => view.turn(1)],
    previousPage: [onPage, () => view.turn(-1)],
    freePage: [() => onPage() && !review.pages.blind, () => showFreePage(review)],
    add: [onPage, () => toggleTool("add")],
    redraw: [onSymbol, () => toggleTool("redraw")],
    tie: [onLinkable, () => toggleTool("tie")],
    cancel: [onPage, () => view.select(view.tool ? view.selectedId : null)],
    zoomIn: [onPage, () => zoom(ZOOM_STEP)],
    zoomOut: [onPage, () => zoom(1 / ZOOM_STEP)],
    fit: [onPage, () => view.viewport.zoom(0)],
    staffSpace: [onPage, () => setStaffSpace(review)],
    sensitivity: [onPage, () => setSensitivity(review)],
    hasMusic: [onPage, () => review.whileLoading(view.page.set("has-music", true))],
    undoHasMusic: [onPage, () => review.whileLoading(view.page.set("has-music", false))],
    page: [always, () => review.showPageOrAnother(view.page?.id ?? review.data.page)],
    setAside: [always, () => review.showSetAside(onSheet() ? sheet.label : ALL)],
    forgetNotices: [always, () => review.outbox.forgetNotices()],
    sheet: [
      () => !review.pages.blind,
      () => review.showSheet(vocabulary.standsAlone(review.queue.classes) ? review.queue.classes : sheet.label),
    ],
    help: [always, () => review.part(".help").showModal()],
  };
}

/** Go to the next page that nobody else has open, and that is unfinished for the kind in hand. @param {Review} review */
async function showFreePage(review) {
  // The server must know of a page that was completed a moment ago.
  await review.outbox.flush();
  const kind = kindInHand(review);
  const reason = await review.whileLoading(
    review.presence.moveToFreePage(review.view.page.id, kind === ALL ? undefined : [kind], (page) => {
      review.leaveQueue();
      return review.showPageOrAnother(page);
    }),
  );
  if (reason) review.say(reason);
  // On a narrow screen the button lies far below the page and its messages.
  review.part(".stage").scrollIntoView({ block: "nearest" });
}
