/** Mouse, pen and touch on the page: select, draw, move, resize, pan and zoom. */

import { isHead } from "../labels/labels.js";
import { boxAround, cornersOf } from "./upright.js";

/**
 * @typedef {import("../labels/labels.js").Box} Box
 * @typedef {import("../labels/labels.js").Point} Point On the upright page, unless it is called stored.
 */

const CLICK_PIXELS = 4;
const EDGE_PIXELS = 8;

/** @param {import("./pageview.js").PageView} view */
export function listenToPointer(view) {
  const { viewport } = view;
  const { canvas } = viewport;
  /** @type {Map<number, number[]>} Where each finger is on the screen. */
  const fingers = new Map();
  let drag = null;

  const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
  /** The box on the page, in whole pixels, that holds stored points. @param {Point[]} points */
  const around = (points) =>
    boxAround(points.map(([x, y]) => [within(x, view.page.width), within(y, view.page.height)]));

  /** A new box. On a page that lies askew, it is the stored box around the outline. @param {Point} start @param {Point} end */
  function drawn(start, end) {
    const outline = cornersOf(boxAround([start, end]));
    return { outline, box: around(outline.map(view.page.upright.stored)) };
  }

  /** How a drag changes the selected box, or null if it does not start on it. @param {Point} from */
  function reshaper(from) {
    if (!view.selected || view.tool) return null;
    const { upright } = view.page;
    const [x, y, width, height] = view.selected.box;
    const start = upright.stored(from);
    const away = [start[0] - x - width / 2, start[1] - y - height / 2];
    const beyond = [Math.abs(away[0]) - width / 2, (Math.abs(away[1]) - height / 2) * upright.stretch].map(
      (length) => length * viewport.scale,
    );
    if (beyond.some((length) => length > EDGE_PIXELS)) return null;
    const onEdge = beyond.map((length) => length > -1);
    /** @param {(dx: number, dy: number) => Box} change */
    const shapeBy = (change) => (point) => {
      const [storedX, storedY] = upright.stored(point);
      const box = change(storedX - start[0], storedY - start[1]);
      return { box, outline: upright.corners(box) };
    };
    if (!onEdge.includes(true)) {
      const [right, bottom] = [view.page.width - width, view.page.height - height];
      return {
        cursor: "move",
        shape: shapeBy((dx, dy) => [within(x + dx, right), within(y + dy, bottom), width, height]),
      };
    }
    const [fixedX, freeX] = away[0] > 0 ? [x, x + width] : [x + width, x];
    const [fixedY, freeY] = away[1] > 0 ? [y, y + height] : [y + height, y];
    const [pair, first] = onEdge.includes(false)
      ? [["ew", "ns"], onEdge[0]]
      : [["nwse", "nesw"], away[0] * away[1] > 0];
    // A quarter turn swaps the two cursors of a pair.
    const cursor = pair[((first ? 0 : 1) + upright.quarters) % 2];
    return {
      cursor: `${cursor}-resize`,
      shape: shapeBy((dx, dy) =>
        around([
          [fixedX, fixedY],
          [freeX + (onEdge[0] ? dx : 0), freeY + (onEdge[1] ? dy : 0)],
        ]),
      ),
    };
  }

  function isLargeEnough({ box, outline }) {
    const sides = [...box.slice(2), ...boxAround(outline).slice(2)];
    return Math.min(...sides) > (0.15 * view.page.staffSpace) / view.page.upright.stretch;
  }

  function click(point, event) {
    const slack = CLICK_PIXELS / viewport.scale;
    const tying = view.tool === "tie" || event.shiftKey;
    const { page, review } = view;
    const isWanted = (label) => view.shows(label) && (!tying || isHead(label));
    // A note head that is only a possible miss can be clicked even while it is not drawn.
    const label = page.at(point, 0, isWanted) ?? page.at(point, 0, isHead) ?? page.at(point, slack, isWanted);
    review.run(() => (tying ? view.tie(label) : view.pick(label)));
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
    const shape = pans ? null : (reshaping?.shape ?? ((point) => drawn(start, point)));
    drag = {
      start,
      shape,
      adds: !reshaping && view.tool !== "redraw",
      moved: fingers.size > 1 || event.button > 0,
      page: view.page,
    };
    view.draft = null;
  };
  canvas.onpointermove = (event) => {
    if (!view.page?.loaded) return;
    const point = viewport.pointOf(event);
    if (!drag)
      return void (canvas.style.cursor = view.holdingSpace ? "grab" : (reshaper(point)?.cursor ?? "crosshair"));
    if (fingers.size > 1) {
      const spread = () =>
        Math.hypot(...[0, 1].map((axis) => [...fingers.values()].reduce((gap, at) => at[axis] - gap, 0)));
      const before = spread();
      fingers.set(event.pointerId, [event.clientX, event.clientY]);
      viewport.zoom(spread() / before);
    } else {
      const [dx, dy] = [drag.start[0] - point[0], drag.start[1] - point[1]];
      drag.moved ||= Math.hypot(dx, dy) * viewport.scale > CLICK_PIXELS;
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
    else if (draft && isLargeEnough(draft))
      view.review.run(() => (ended.adds ? view.add(draft.box, boxAround(draft.outline)) : view.reshape(draft.box)));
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
      if (event.ctrlKey || event.metaKey)
        viewport.zoom(Math.exp(-Math.max(-40, Math.min(40, dy)) / 150), viewport.pointOf(event));
      else viewport.pan(dx / viewport.scale, dy / viewport.scale);
      view.repaint();
    },
    { passive: false },
  );
}
