/** Which part of the page a canvas shows, and painting it. */

import { NOTE_HEAD, centre } from "./editor.js";

const GREY = "#8a8f98";
const SIGNS = { sharp: "♯", flat: "♭", natural: "♮", double_sharp: "×", double_flat: "♭♭" };

export class Viewport {
  /** @param {HTMLCanvasElement} canvas @param {object} page @param {HTMLImageElement} image */
  constructor(canvas, page, image) {
    Object.assign(this, { canvas, page, image, scale: 1, x: 0, y: 0 });
  }

  get size() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  get wholePageScale() {
    return Math.min(this.size[0] / this.page.width, this.size[1] / this.page.height);
  }

  /** @param {MouseEvent} event */
  pagePoint(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [this.x + (event.clientX - left) / this.scale, this.y + (event.clientY - top) / this.scale];
  }

  /** Put a point of the page in the middle. */
  show([x, y], scale = this.scale) {
    this.scale = scale;
    this.x = x - this.size[0] / 2 / scale;
    this.y = y - this.size[1] / 2 / scale;
  }

  /** Move by a distance on the page, but never off it. */
  pan(dx, dy) {
    const limit = (start, seen, whole) => (seen >= whole ? (whole - seen) / 2 : Math.min(Math.max(start, 0), whole - seen));
    this.x = limit(this.x + dx, this.size[0] / this.scale, this.page.width);
    this.y = limit(this.y + dy, this.size[1] / this.scale, this.page.height);
  }

  zoom(factor, [x, y] = [this.x + this.size[0] / 2 / this.scale, this.y + this.size[1] / 2 / this.scale]) {
    const scale = Math.max(Math.min(this.scale * factor, 120 / this.page.staffSpace), this.wholePageScale);
    const kept = 1 - this.scale / scale;
    this.scale = scale;
    this.pan((x - this.x) * kept, (y - this.y) * kept);
  }

  /** Bring a box into view if it is near an edge or beyond. */
  follow(box) {
    const [x, y] = centre(box);
    const shares = [(x - this.x) * this.scale / this.size[0], (y - this.y) * this.scale / this.size[1]];
    if (shares.some((share) => share < 0.08 || share > 0.92)) this.show([x, y]);
    this.pan(0, 0);
  }

  /** @param {import("./editor.js").Editor} editor @param {import("./editor.js").Box | null} draft A box being dragged. */
  paint(editor, draft, onlySelected = false) {
    const [width, height] = this.size.map((side) => Math.round(side * devicePixelRatio));
    Object.assign(this.canvas, { width, height });
    const context = this.canvas.getContext("2d");
    const zoom = this.scale * devicePixelRatio;
    const selected = editor.selected;
    if (!this.image.naturalWidth || (onlySelected && !selected)) return;
    context.setTransform(zoom, 0, 0, zoom, -this.x * zoom, -this.y * zoom);
    context.imageSmoothingQuality = "high";
    context.drawImage(this.image, 0, 0, this.page.width, this.page.height);
    // A veil over the ink lets the boxes stand out.
    context.fillStyle = onlySelected ? "transparent" : "rgb(255 255 255 / 0.3)";
    context.fillRect(0, 0, this.page.width, this.page.height);
    for (const label of onlySelected ? [selected] : editor.visible) {
      if (this.#sees(label.box)) this.#paintLabel(context, label, editor.labels.get(label.note_head), label === selected);
    }
    if (selected && !onlySelected) this.#paintCorners(context, selected.box);
    if (draft) this.#outline(context, draft, this.page.colours.sharp, 2, []);
  }

  #sees([x, y, width, height]) {
    const [right, bottom] = [this.x + this.size[0] / this.scale, this.y + this.size[1] / this.scale];
    return x < right && y < bottom && x + width > this.x && y + height > this.y;
  }

  #outline(context, box, colour, width, dashes) {
    context.strokeStyle = context.fillStyle = colour;
    context.lineWidth = width / this.scale;
    context.setLineDash(dashes.map((length) => length / this.scale));
    context.strokeRect(...box);
  }

  #paintLabel(context, { label, box, state, key_signature }, head, isSelected) {
    const [x, y, width, height] = box;
    const colour = state === "rejected" ? GREY : this.page.colours[label];
    const thin = label === NOTE_HEAD && state === "proposed";
    this.#outline(context, box, colour, isSelected ? 3 : thin ? 1.5 : 2, state === "proposed" ? [4, 2] : []);
    context.setLineDash([]);
    context.globalAlpha = thin || state !== "proposed" ? 0.3 : 0.1;
    context.fillRect(...box);
    context.globalAlpha = 1;
    context.lineWidth = 1.5 / this.scale;
    context.beginPath();
    if (state === "rejected") {
      context.moveTo(x, y + height);
      context.lineTo(x + width, y);
    } else if (head && head.state !== "rejected") {
      context.moveTo(x + width, y + height / 2);
      context.lineTo(...centre(head.box));
    }
    context.stroke();
    // The class is written out too, for those who cannot tell the colours apart.
    if (SIGNS[label] && state !== "rejected" && this.scale * this.page.staffSpace > 13) {
      context.font = `bold ${13 / this.scale}px sans-serif`;
      context.fillText(SIGNS[label] + (key_signature ? "k" : ""), x, y - 3 / this.scale);
    }
  }

  #paintCorners(context, [x, y, width, height]) {
    const side = 6 / this.scale;
    for (const left of [x - side, x + width]) {
      for (const top of [y - side, y + height]) {
        this.#outline(context, [left, top, side, side], "#fff", 2, []);
        context.fillStyle = "#1b2430";
        context.fillRect(left, top, side, side);
      }
    }
  }
}
