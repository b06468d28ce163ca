/** Which part of a page a canvas shows. Its `x`, `y` and every point are on the upright page. */

import { centre } from "../labels/labels.js";

/** @import { Label, Point } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */

// The numbers here are judgements of what is comfortable on a screen.
/** A page opens at least so large that a staff space takes this many screen pixels. */
const READABLE_PIXELS_PER_SPACE = 8.5;
/** Zooming in stops here. */
const MOST_PIXELS_PER_SPACE = 120;
/** The view follows a box that lies further from its middle than this share of its size. */
const FOLLOW_BEYOND = 0.42;

/** The pan and zoom of one canvas. */
export class Viewport {
  /** Screen pixels per page pixel. */
  scale = 1;
  /** The upper left corner of what is shown. */
  x = 0;
  y = 0;
  /** The canvas's width and height on the screen. */
  size = [1, 1];
  /** @type {Page | undefined} */
  page;

  /** @param {HTMLCanvasElement} canvas @param {() => void} onResize */
  constructor(canvas, onResize) {
    this.canvas = canvas;
    new ResizeObserver(() => {
      this.measure();
      if (this.page) this.pan(0, 0);
      onResize();
    }).observe(canvas);
  }

  /** Read the canvas's size, unless it is hidden. */
  measure() {
    if (this.canvas.clientWidth) this.size = [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  /** Show the top of a page, with its staves as large as those of the last page were. @param {Page} page */
  open(page) {
    this.measure();
    const staffSpace = this.page?.run?.staff_space && this.scale * this.page.staffSpace;
    this.page = page;
    const readable = page.run?.staff_space ? READABLE_PIXELS_PER_SPACE / page.staffSpace : 0;
    const wide = this.size[0] / page.upright.width;
    this.scale = staffSpace && readable ? staffSpace / page.staffSpace : Math.max(wide, readable);
    this.x = this.y = 0;
    this.zoom(1, [0, 0]);
  }

  /** The point of the page under the pointer. @param {MouseEvent} event @returns {Point} */
  pointOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [this.x + (event.clientX - left) / this.scale, this.y + (event.clientY - top) / this.scale];
  }

  /** The middle of a label's box. @param {Label} label */
  centreOf({ box }) {
    return this.page.upright.shown(centre(box));
  }

  /** Put a point in the middle. @param {Point} point */
  show([x, y], scale = this.scale) {
    this.scale = scale;
    this.x = x - this.size[0] / 2 / scale;
    this.y = y - this.size[1] / 2 / scale;
  }

  /** Move by a distance on the page, but never off it. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    /**
     * A page that is smaller than the view is centred.
     * @param {number} start @param {number} seen @param {number} whole
     */
    const limit = (start, seen, whole) =>
      seen >= whole ? (whole - seen) / 2 : Math.min(Math.max(start, 0), whole - seen);
    this.x = limit(this.x + dx, this.size[0] / this.scale, this.page.upright.width);
    this.y = limit(this.y + dy, this.size[1] / this.scale, this.page.upright.height);
  }

  /** Zoom around a point, by default the middle. A factor of 0 shows the whole page. @param {number} factor */
  zoom(factor, [x, y] = [this.x + this.size[0] / 2 / this.scale, this.y + this.size[1] / 2 / this.scale]) {
    const { upright, staffSpace } = this.page;
    const wholePage = Math.min(this.size[0] / upright.width, this.size[1] / upright.height);
    const scale = Math.max(Math.min(this.scale * factor, MOST_PIXELS_PER_SPACE / staffSpace), wholePage);
    const kept = 1 - this.scale / scale;
    this.scale = scale;
    this.pan((x - this.x) * kept, (y - this.y) * kept);
  }

  /** Bring a label into view if it is near an edge or beyond. @param {Label} label */
  follow(label) {
    const [dx, dy] = this.centreOf(label)
      .map((at, axis) => at - [this.x, this.y][axis] - this.size[axis] / 2 / this.scale)
      .map((away, axis) => (Math.abs(away) * this.scale > FOLLOW_BEYOND * this.size[axis] ? away : 0));
    this.pan(dx, dy);
  }

  /** Whether any part of a label's box is in view. @param {Label} label */
  sees(label) {
    const [x, y, width, height] = this.page.upright.box(label.box);
    const [right, bottom] = [this.x + this.size[0] / this.scale, this.y + this.size[1] / this.scale];
    return x < right && y < bottom && x + width > this.x && y + height > this.y;
  }
}
