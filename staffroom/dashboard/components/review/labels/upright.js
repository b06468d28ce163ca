/** The way between a page's stored pixels, in which every box is kept, and the upright page that people see. */

/** @import { Box, Point } from "./labels.js" */

/** @typedef {{turn: number, stretch: number}} Posture Stretch y, then undo a clockwise turn of so many degrees. */

/** A box's corners, clockwise from the upper left. @param {Box} box @returns {Point[]} */
export const cornersOf = ([x, y, width, height]) => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];

/** The smallest box that holds the points. @param {Point[]} points @returns {Box} */
export function boxAround(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

/**
 * A matrix as a function, far quicker than `transformPoint`.
 * @param {DOMMatrix} matrix @returns {(point: Point) => Point}
 */
const mapping =
  ({ a, b, c, d, e, f }) =>
  ([x, y]) => [a * x + c * y + e, b * x + d * y + f];

/**
 * Converts points and boxes between the stored page and the upright one, with `shown` one way and `stored` the other.
 */
export class Upright {
  /** Without the stored page's size, the turn is about the origin, as for a sheet's crops. @param {Posture} posture */
  constructor({ turn, stretch }, width = 0, height = 0) {
    this.turn = turn;
    this.stretch = stretch;
    /** From 0 to 3: the nearest number of clockwise quarter turns. */
    this.quarters = (Math.round(turn / 90) + 4) % 4;
    const turned = new DOMMatrix().rotate(-turn).scale(1, stretch);
    const [left, top, across, down] = boxAround(cornersOf([0, 0, width, height]).map(mapping(turned)));
    this.width = across;
    this.height = down;
    this.matrix = new DOMMatrix().translate(-left, -top).multiply(turned);
    this.shown = mapping(this.matrix);
    this.stored = mapping(this.matrix.inverse());
  }

  /** A stored box's corners, clockwise from the one that is shown at the upper left. @param {Box} box */
  corners([x, y, width, height], margin = 0) {
    const down = margin / this.stretch;
    const stored = cornersOf([x - margin, y - down, width + 2 * margin, height + 2 * down]);
    return stored.map((_, index) => this.shown(stored[(index + this.quarters) % 4]));
  }

  /** The box on the upright page that holds a stored one. @param {Box} box */
  box(box) {
    return boxAround(this.corners(box));
  }

  /**
   * A stored box, moved by about `length` in a direction on the screen. With `resize`, only the side moves that is
   * shown on the right or at the bottom.
   * @param {Box} box @param {Point} direction @param {number} length @param {boolean} resize @returns {Box}
   */
  nudged(box, [across, down], length, resize) {
    // Right, down, left and up in stored pixels are 0 to 3.
    const side = ((across ? 0 : 1) + this.quarters) % 4;
    const [axis, sign] = [side % 2, side < 2 ? 1 : -1];
    const step = (across + down) * Math.max(1, Math.round(axis ? length / this.stretch : length));
    /** @type {Box} */
    const moved = [...box];
    if (resize) moved[axis + 2] += step;
    if (!resize || sign < 0) moved[axis] += sign * step;
    return moved;
  }
}
