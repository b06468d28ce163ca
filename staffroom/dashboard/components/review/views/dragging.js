/** The box that a drag would make: a new one, or the selected one moved or resized. */

import { boxAround, cornersOf } from "../labels/upright.js";

/** @import { Box, Point } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */

/**
 * @typedef {{box: Box, outline: Point[]}} Draft A box in stored pixels, and its corners on the upright page.
 *
 * @typedef {object} Grip What dragging from a point does to a box.
 * @property {string} cursor
 * @property {(point: Point) => Draft} draftAt The draft while the pointer is at a point of the upright page.
 */

/** How many screen pixels outside a box its edge can still be taken hold of. A judgement. */
const EDGE_PIXELS = 8;
/** A box with a side of fewer staff spaces than this is taken for a slip of the hand. A judgement. */
const SHORTEST_SIDE = 0.15;
/** In staff spaces: a drag longer than the first makes a box that is at least as thick as the second. Judgements. */
const [STROKE_LENGTH, STROKE_THICKNESS] = [3, 0.4];

/** @param {number} value @param {number} most */
const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));

/** The box on the page, in whole pixels, that holds these stored points. @param {Page} page @param {Point[]} points */
const boxOnPage = (page, points) => boxAround(points.map(([x, y]) => [within(x, page.width), within(y, page.height)]));

/**
 * A new box between two points of the upright page. On a page that lies askew, it is the stored box around those.
 *
 * A long stroke, as down a bar line, gets a thickness.
 * @param {Page} page @param {Point} start @param {Point} end @returns {Draft}
 */
export function drawnBox(page, start, end) {
  const [x, y, width, height] = boxAround([start, end]);
  const least = Math.max(width, height) > STROKE_LENGTH * page.staffSpace ? STROKE_THICKNESS * page.staffSpace : 0;
  const [across, down] = [Math.max(width, least), Math.max(height, least)];
  const outline = cornersOf([x - (across - width) / 2, y - (down - height) / 2, across, down]);
  return { outline, box: boxOnPage(page, outline.map(page.upright.stored)) };
}

/**
 * Whether a draft is large enough to have been meant. A box that was thinner already may stay so.
 * @param {Page} page @param {Draft} draft @param {Box} [before]
 */
export function isLargeEnough(page, { box, outline }, before) {
  const shortest = Math.min(...box.slice(2), ...boxAround(outline).slice(2).map(Math.round));
  const least = (SHORTEST_SIDE * page.staffSpace) / page.upright.stretch;
  return shortest > least || (Boolean(before) && shortest >= Math.min(...before.slice(2)));
}

/**
 * How a drag changes a box: from inside it moves, and from an edge or corner it resizes. Null from anywhere else.
 * @param {Page} page @param {Box} box @param {Point} from On the upright page.
 * @param {number} scale Screen pixels per page pixel. @returns {Grip | null}
 */
export function gripOn(page, [x, y, width, height], from, scale) {
  const { upright } = page;
  const start = upright.stored(from);
  const [rightOfMiddle, belowMiddle] = [start[0] - x - width / 2, start[1] - y - height / 2];
  const pixelsOutside = [
    (Math.abs(rightOfMiddle) - width / 2) * scale,
    (Math.abs(belowMiddle) - height / 2) * upright.stretch * scale,
  ];
  if (pixelsOutside.some((pixels) => pixels > EDGE_PIXELS)) return null;
  const [changesWidth, changesHeight] = pixelsOutside.map((pixels) => pixels > -1);

  /** @param {string} cursor @param {(dx: number, dy: number) => Box} change @returns {Grip} */
  const grip = (cursor, change) => ({
    cursor,
    draftAt(point) {
      const [storedX, storedY] = upright.stored(point);
      const box = change(storedX - start[0], storedY - start[1]);
      return { box, outline: upright.corners(box) };
    },
  });
  if (!changesWidth && !changesHeight) {
    const [mostX, mostY] = [page.width - width, page.height - height];
    return grip("move", (dx, dy) => [within(x + dx, mostX), within(y + dy, mostY), width, height]);
  }

  let cursors = changesWidth ? ["ew", "ns"] : ["ns", "ew"];
  if (changesWidth && changesHeight) cursors = rightOfMiddle * belowMiddle > 0 ? ["nwse", "nesw"] : ["nesw", "nwse"];
  const [fixedX, freeX] = rightOfMiddle > 0 ? [x, x + width] : [x + width, x];
  const [fixedY, freeY] = belowMiddle > 0 ? [y, y + height] : [y + height, y];
  // On a page that is turned by a quarter, the second cursor of the pair is the right one.
  return grip(`${cursors[upright.quarters % 2]}-resize`, (dx, dy) =>
    boxOnPage(page, [
      [fixedX, fixedY],
      [freeX + (changesWidth ? dx : 0), freeY + (changesHeight ? dy : 0)],
    ]),
  );
}
