/** Mouse, pen and touch on the page: select, draw, move, resize, pan and zoom. */

import { asTitle } from "../labels/labels.js";
import { boxAround } from "../labels/upright.js";
import { drawnBox, gripOn, isLargeEnough } from "./dragging.js";

/** @import { Label, Point } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Draft } from "./dragging.js" */
/** @import { Review } from "../review.js" */

/**
 * @typedef {object} Drag A press that has not been let go yet.
 * @property {Page} page
 * @property {Point} start On the upright page.
 * @property {((point: Point) => Draft) | null} shape Null if the drag pans.
 * @property {boolean} adds It makes a new box, and does not change the selected one.
 * @property {boolean} moved It is no longer a click.
 */

// The numbers here are judgements of what feels right.
/** How far a click may stray, in screen pixels. */
const CLICK_PIXELS = 4;
/** The same, once the user has said that they are about to draw. A dot may be smaller than a click's slack. */
const DRAWING_CLICK_PIXELS = 2;
/** This much scrolling zooms by a factor of e. */
const SCROLL_PER_ZOOM = 150;
/** The most scrolling that counts in one event. A mouse wheel sends far more than a trackpad. */
const MOST_SCROLL = 40;

/** Turn what the pointer does on the page into decisions, pans and zooms. @param {Review} review */
export function listenToPointer(review) {
  const { view, decisions } = review;
  const { viewport } = view;
  const { canvas } = viewport;
  /** @type {Map<number, Point>} Where each finger is on the screen. */
  const fingers = new Map();
  /** @type {Drag | null} */
  let drag = null;

  /** How a drag from here would change the selected box, if at all. @param {Point} from */
  function reshaper(from) {
    return view.selected && !view.tool ? gripOn(view.page, view.selected.box, from, viewport.scale) : null;
  }

  /** The distance between the first two fingers. */
  function spread() {
    const [[x, y], [otherX, otherY]] = fingers.values();
    return Math.hypot(x - otherX, y - otherY);
  }

  /** Show what a drag from here would do, and name the box that is pointed at. @param {Point} point */
  function hover(point) {
    canvas.style.cursor = view.holdingSpace ? "grab" : (reshaper(point)?.cursor ?? "crosshair");
    const slack = CLICK_PIXELS / viewport.scale;
    const label = review.vocabulary.isPlain ? undefined : view.page.at(point, slack, (each) => view.shows(each));
    canvas.title = label ? `${asTitle(label.label)}, ${label.state}` : "";
  }

  /** @param {Draft} draft @param {boolean} adds */
  function finish(draft, adds) {
    if (!isLargeEnough(view.page, draft, adds ? undefined : view.selected?.box))
      return review.say("That box is too small. For a tiny sign, zoom in with + first.");
    review.run(() => (adds ? decisions.add(draft.box, boxAround(draft.outline)) : decisions.reshape(draft.box)));
  }

  /** @param {Point} point @param {PointerEvent} event */
  function click(point, event) {
    const slack = CLICK_PIXELS / viewport.scale;
    const tying = view.tool === "tie" || event.shiftKey;
    const { page } = view;
    /** @param {Label} label */
    const isHead = (label) => page.vocabulary.isHead(label);
    /** @param {Label} label */
    const isWanted = (label) => view.shows(label) && (!tying || isHead(label));
    // A note head that is only a possible miss can be clicked even while it is not drawn.
    const label = page.at(point, 0, isWanted) ?? page.at(point, 0, isHead) ?? page.at(point, slack, isWanted);
    review.run(() => (tying ? decisions.tie(label) : decisions.pick(label)));
  }

  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    if (!view.page?.loaded) return;
    canvas.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") fingers.set(event.pointerId, [event.clientX, event.clientY]);
    const start = viewport.pointOf(event);
    const reshaping = event.shiftKey ? null : reshaper(start);
    const pans =
      event.button > 0 || view.holdingSpace || (fingers.size && !view.tool && !reshaping) || fingers.size > 1;
    drag = {
      start,
      shape: pans ? null : (reshaping?.draftAt ?? ((point) => drawnBox(view.page, start, point))),
      adds: !reshaping && view.tool !== "redraw",
      moved: fingers.size > 1 || event.button > 0,
      page: view.page,
    };
    view.draft = null;
  };
  canvas.onpointermove = (event) => {
    if (!view.page?.loaded) return;
    const point = viewport.pointOf(event);
    if (!drag) return hover(point);
    if (fingers.size > 1) {
      const before = spread();
      fingers.set(event.pointerId, [event.clientX, event.clientY]);
      viewport.zoom(spread() / before);
    } else {
      const [dx, dy] = [drag.start[0] - point[0], drag.start[1] - point[1]];
      const slack = ["add", "redraw"].includes(view.tool) ? DRAWING_CLICK_PIXELS : CLICK_PIXELS;
      drag.moved ||= Math.hypot(dx, dy) * viewport.scale > slack;
      if (!drag.moved) return;
      if (drag.shape) view.draft = drag.shape(point);
      else viewport.pan(dx, dy);
    }
    view.repaint();
  };
  canvas.onpointerup = (event) => {
    const [draft, ended] = [view.draft, drag];
    canvas.onpointercancel(event);
    if (!ended || ended.page !== view.page) return;
    if (!ended.moved) click(ended.start, event);
    else if (draft) finish(draft, ended.adds);
  };
  canvas.onpointercancel = ({ pointerId }) => {
    fingers.delete(pointerId);
    drag = view.draft = null;
    view.repaint();
  };
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!view.page?.loaded) return;
      event.preventDefault();
      const [dx, dy] = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
      const limited = Math.max(-MOST_SCROLL, Math.min(MOST_SCROLL, dy));
      if (event.ctrlKey || event.metaKey) viewport.zoom(Math.exp(-limited / SCROLL_PER_ZOOM), viewport.pointOf(event));
      else viewport.pan(dx / viewport.scale, dy / viewport.scale);
      view.repaint();
    },
    { passive: false },
  );
}
