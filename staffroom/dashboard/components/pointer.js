/** Mouse, pen and touch on the page: select, pan, zoom, draw, move and resize. */

import { NOTE_HEAD } from "./editor.js";

const CLICK_PIXELS = 4;
const CORNER_PIXELS = 9;

/** @param {import("./review.js").Review} review */
export function listenToPointer(review) {
  const { viewport, editor } = review;
  const { canvas, page } = viewport;
  let drag = null;

  const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
  const between = (a, b) => {
    const [xs, ys] = [page.width, page.height].map((most, axis) => [within(a[axis], most), within(b[axis], most)]);
    return [Math.min(...xs), Math.min(...ys), Math.abs(xs[0] - xs[1]), Math.abs(ys[0] - ys[1])];
  };

  /** How a drag from `start` makes a box, or null if it pans. */
  function shaper(start) {
    if (review.tool === "add" || review.tool === "redraw") return (point) => between(start, point);
    if (!editor.selected || review.tool) return null;
    const [x, y, width, height] = editor.selected.box;
    const [dx, dy] = [start[0] - x - width / 2, start[1] - y - height / 2];
    const beyond = [Math.abs(dx) - width / 2, Math.abs(dy) - height / 2].map((length) => length * viewport.scale);
    if (beyond.every((length) => length > -2 && length < CORNER_PIXELS)) {
      return (point) => between([dx > 0 ? x : x + width, dy > 0 ? y : y + height], point);
    }
    if (beyond.some((length) => length > 0)) return null;
    return ([px, py]) => [within(x + px - start[0], page.width - width), within(y + py - start[1], page.height - height), width, height];
  }

  function click(point) {
    const slack = CLICK_PIXELS / viewport.scale;
    if (review.tool === "tie") {
      const head = editor.at(point, slack, ({ label, state }) => label === NOTE_HEAD && state !== "rejected");
      if (!head) return;
      editor.correct({ note_head: head.id, key_signature: false });
      review.useTool(null);
    } else if (!review.tool) {
      editor.select(editor.at(point, slack)?.id ?? null);
    }
  }

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    const start = viewport.pagePoint(event);
    drag = { start, shape: event.button ? null : shaper(start), moved: false };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return;
    const point = viewport.pagePoint(event);
    const [dx, dy] = [drag.start[0] - point[0], drag.start[1] - point[1]];
    drag.moved ||= Math.hypot(dx, dy) * viewport.scale > CLICK_PIXELS;
    if (!drag.moved) return;
    if (drag.shape) review.draft = drag.shape(point);
    else viewport.pan(dx, dy);
    review.repaint();
  };
  canvas.onpointerup = () => {
    const box = review.draft;
    if (drag && !drag.moved) click(drag.start);
    else if (box && box[2] && box[3]) review.finishBox(box);
    canvas.onpointercancel();
  };
  canvas.onpointercancel = () => {
    drag = review.draft = null;
    review.repaint();
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) viewport.zoom(Math.exp(-event.deltaY / 300), viewport.pagePoint(event));
    else viewport.pan(event.deltaX / viewport.scale, event.deltaY / viewport.scale);
    review.repaint();
  }, { passive: false });
}
