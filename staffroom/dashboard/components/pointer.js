/** Mouse, pen and touch on the page: select, draw, move, resize, pan and zoom. */

import { isHead } from "./labels.js";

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
  const between = (a, b) => {
    const [xs, ys] = [view.page.width, view.page.height].map((most, axis) => [
      within(a[axis], most),
      within(b[axis], most),
    ]);
    return [Math.min(...xs), Math.min(...ys), Math.abs(xs[0] - xs[1]), Math.abs(ys[0] - ys[1])];
  };

  /** How a drag from `start` changes the selected box, or null if it does not start on it. */
  function reshaper(start) {
    if (!view.selected || view.tool) return null;
    const [x, y, width, height] = view.selected.box;
    const away = [start[0] - x - width / 2, start[1] - y - height / 2];
    const beyond = [Math.abs(away[0]) - width / 2, Math.abs(away[1]) - height / 2].map(
      (length) => length * viewport.scale,
    );
    if (beyond.some((length) => length > EDGE_PIXELS)) return null;
    const onEdge = beyond.map((length) => length > -1);
    if (!onEdge.includes(true)) {
      const shape = ([px, py]) => [
        within(x + px - start[0], view.page.width - width),
        within(y + py - start[1], view.page.height - height),
        width,
        height,
      ];
      return { cursor: "move", shape };
    }
    const fixed = [away[0] > 0 ? x : x + width, away[1] > 0 ? y : y + height];
    const free = [away[0] > 0 ? x + width : x, away[1] > 0 ? y + height : y];
    const cursor = onEdge.includes(false) ? (onEdge[0] ? "ew" : "ns") : away[0] * away[1] > 0 ? "nwse" : "nesw";
    return {
      cursor: `${cursor}-resize`,
      shape: (point) =>
        between(
          fixed,
          free.map((at, axis) => at + onEdge[axis] * (point[axis] - start[axis])),
        ),
    };
  }

  function click(point, event) {
    const slack = CLICK_PIXELS / viewport.scale;
    const tying = view.tool === "tie" || event.shiftKey;
    const label = view.page.at(point, slack, tying ? isHead : undefined);
    view.review.run(() => (tying ? label && view.tie(label) : view.pick(label)));
  }

  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    if (!view.page?.loaded) return;
    canvas.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") fingers.set(event.pointerId, [event.clientX, event.clientY]);
    const start = viewport.pagePoint(event);
    const reshaping = !event.shiftKey && reshaper(start);
    const pans =
      event.button > 0 || view.holdingSpace || (fingers.size && !view.tool && !reshaping) || fingers.size > 1;
    const shape = pans ? null : (reshaping?.shape ?? ((point) => between(start, point)));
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
    const point = viewport.pagePoint(event);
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
    const [box, ended] = [view.draft, drag];
    canvas.onpointercancel(event);
    if (ended?.page !== view.page) return;
    if (!ended.moved) click(ended.start, event);
    else if (box && Math.min(box[2], box[3]) > 0.15 * view.page.staffSpace)
      view.review.run(() => (ended.adds ? view.add(box) : view.correct({ box })));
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
        viewport.zoom(Math.exp(-Math.max(-40, Math.min(40, dy)) / 150), viewport.pagePoint(event));
      else viewport.pan(dx / viewport.scale, dy / viewport.scale);
      view.repaint();
    },
    { passive: false },
  );
}
