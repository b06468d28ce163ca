/** Painting a page and its boxes. Shape and line tell the states apart, and a tag the classes: colour only helps. */

import { centre } from "../labels/labels.js";

/** @import { Label, Point } from "../labels/labels.js" */
/** @import { Vocabulary } from "../labels/vocabulary.js" */
/** @import { Viewport } from "./viewport.js" */

const INK = "#1b2430";
/** @type {Record<string, string>} The states that are not painted in their class's colour. */
const STATE_COLOURS = { rejected: "#8a8f98", unsure: "#a06a00", disputed: "#b0307f" };
/** @type {Record<string, string>} What follows the class's glyph. */
const STATE_GLYPHS = { suspected: "?", unsure: "?", disputed: "≠" };
/** @type {Record<string, string>} What is written beside a note head. Most are black, and those get nothing. */
const SHAPE_GLYPHS = { half: "half", whole: "whole" };
/** @type {Record<string, number[]>} */
const DASHES = { proposed: [4, 2], suspected: [1.5, 2.5] };

// Sizes of a staff space, in screen pixels. They are judgements of what can still be made out.
const THINNER_LINES_BELOW = 14;
const GLYPHS_ABOVE = 13;
const DASHES_FROM = 6;
/** Where colours repeat, boxes are named from this size on. */
const NAMES_ABOVE = 6;
/** A selected box that is longer than so many staff spaces gets a frame, as a ring would take in half the page. */
const LONGEST_IN_RING = 5;

/** Paints what a viewport shows onto its canvas. */
export class Painter {
  /** @param {Viewport} viewport @param {Vocabulary} vocabulary */
  constructor(viewport, vocabulary) {
    this.viewport = viewport;
    this.vocabulary = vocabulary;
    this.context = viewport.canvas.getContext("2d");
  }

  /**
   * Paint the page and these labels.
   * @param {Label[]} labels
   * @param {object} options
   * @param {Label} [options.selected]
   * @param {Point[]} [options.draft] The corners of a box that is being dragged.
   * @param {(label: Label) => boolean} [options.wanted] Which labels stand out.
   * @param {boolean} [options.handles] Ring the selected box, and mark the corners by which it can be dragged.
   */
  paint(labels, { selected, draft, wanted = () => true, handles = false }) {
    const { context, viewport } = this;
    const { canvas, page, scale } = viewport;
    const [width, height] = viewport.size.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    if (!page?.loaded || !(handles || selected)) return;
    const zoom = scale * devicePixelRatio;
    const toScreen = new DOMMatrix([zoom, 0, 0, zoom, -viewport.x * zoom, -viewport.y * zoom]);
    context.setTransform(toScreen.multiply(page.upright.matrix));
    context.drawImage(page.pictureFor(zoom * Math.max(1, page.upright.stretch)), 0, 0, page.width, page.height);
    // From here on, lines and letters are neither turned nor stretched.
    context.setTransform(toScreen);
    const seen = labels.filter((label) => label.id !== selected?.id && viewport.sees(label));
    const groups = Map.groupBy(seen, (label) => `${wanted(label)} ${label.label} ${label.state}`);
    for (const group of groups.values()) this.#paintAlike(group, wanted(group[0]) ? 2 : 1);
    if (selected) this.#paintSelected(selected, handles);
    if (draft) this.#stroke([draft], this.vocabulary.classes[0].colour, 2);
  }

  /**
   * Start a path. Lengths are in screen pixels.
   * @param {string} colour @param {number} width @param {number[]} [dashes]
   */
  #pen(colour, width, dashes = []) {
    const { context, viewport } = this;
    context.strokeStyle = context.fillStyle = colour;
    context.lineWidth = width / viewport.scale;
    context.setLineDash(dashes.map((length) => length / viewport.scale));
    context.beginPath();
  }

  /**
   * @param {Point[][]} shapes Each is a line's ends or a box's corners.
   * @param {string} colour @param {number} width @param {number[]} [dashes]
   */
  #stroke(shapes, colour, width, dashes = []) {
    const { context } = this;
    this.#pen(colour, width, dashes);
    for (const [first, ...others] of shapes) {
      context.moveTo(...first);
      for (const point of others) context.lineTo(...point);
      // Round to the second corner again: closePath gets slower with each shape in the path.
      if (others.length > 1) for (const point of [first, others[0]]) context.lineTo(...point);
    }
    context.stroke();
  }

  /**
   * Paint labels of one class and state. They share a path, which keeps a page of thousands quick.
   * @param {Label[]} labels @param {number} fullWidth The width of their lines, when the page is shown large.
   */
  #paintAlike(labels, fullWidth, tinted = fullWidth > 1) {
    const { context } = this;
    const { page, scale } = this.viewport;
    const [{ label, state }] = labels;
    const sign = this.vocabulary.get(label);
    const colour = STATE_COLOURS[state] ?? sign.colour;
    const staffSpace = scale * page.staffSpace;
    const width = Math.max(1, fullWidth * Math.min(1, staffSpace / THINNER_LINES_BELOW));
    // The line lies outside the box, so that it hides no thin stem.
    const frames = labels.map(({ box }) => page.upright.corners(box, fullWidth / 2 / scale));
    this.#stroke(frames, colour, width, staffSpace < DASHES_FROM ? [] : DASHES[state]);
    if (tinted && !DASHES[state]) {
      context.globalAlpha = 0.28;
      context.fill();
      context.globalAlpha = 1;
    }
    this.#stroke(
      labels.flatMap((each, index) => this.#lines(each, frames[index])),
      colour,
      Math.min(width, 1.5),
    );
    const { isPlain } = this.vocabulary;
    const isLegible = staffSpace > GLYPHS_ABOVE || (!isPlain && fullWidth > 1 && staffSpace > NAMES_ABOVE);
    const isQuestion = ["unsure", "disputed"].includes(state);
    if (state !== "rejected" && (isQuestion || (isLegible && (fullWidth > 1 || this.vocabulary.standsAlone(label)))))
      this.#write(labels, frames, colour);
  }

  /** Write each label's class above its frame. @param {Label[]} labels @param {Point[][]} frames @param {string} colour */
  #write(labels, frames, colour) {
    const { context, viewport, vocabulary } = this;
    const { scale } = viewport;
    const [{ label, state }] = labels;
    const [{ tag, short }, mark] = [vocabulary.tagOf(label), STATE_GLYPHS[state] ?? ""];
    const [isHead, standsAlone] = [vocabulary.isHeadClass(label), vocabulary.standsAlone(label)];
    // A white edge keeps the letters readable on staff lines and brown paper, and a user's colour may be too pale.
    this.#pen("#fff", 3);
    const fillStyle = standsAlone ? INK : colour;
    Object.assign(context, { font: `bold ${12 / scale}px sans-serif`, fillStyle, lineJoin: "round" });
    const nameWidth = standsAlone ? context.measureText(short).width : Infinity;
    labels.forEach(({ key_signature, shape }, index) => {
      const [[x, y], [right]] = frames[index];
      const name = nameWidth <= right - x ? short : tag;
      const text = isHead && !mark ? SHAPE_GLYPHS[shape] : name + (key_signature ? "k" : "") + mark;
      if (!text) return;
      context.strokeText(text, x, y - 2 / scale);
      context.fillText(text, x, y - 2 / scale);
    });
    context.lineJoin = "miter";
  }

  /**
   * The stroke through a rejected box, or the link to a note head.
   * @param {Label} label @param {Point[]} frame @returns {Point[][]}
   */
  #lines(label, [, upperRight, lowerRight, lowerLeft]) {
    const { page } = this.viewport;
    if (label.state === "rejected") return [[lowerLeft, upperRight]];
    const head = page.headOf(label);
    if (!head) return [];
    /** @type {Point} */
    const right = [(upperRight[0] + lowerRight[0]) / 2, (upperRight[1] + lowerRight[1]) / 2];
    return [[right, page.upright.shown(centre(head.box))]];
  }

  /** @param {Label} selected */
  #ring(selected) {
    const { context, viewport } = this;
    const { upright, staffSpace } = viewport.page;
    const [x, y, width, height] = upright.box(selected.box);
    const [length, gap] = [Math.hypot(width, height), Math.max(0.7 * staffSpace, 12 / viewport.scale)];
    this.#pen("rgb(240 200 0 / 0.55)", 6);
    if (length > LONGEST_IN_RING * staffSpace)
      context.roundRect(x - gap, y - gap, width + 2 * gap, height + 2 * gap, gap);
    else context.arc(...viewport.centreOf(selected), length / 2 + gap, 0, 2 * Math.PI);
    context.stroke();
  }

  /** @param {Label} selected @param {boolean} handles */
  #paintSelected(selected, handles) {
    const { context, viewport } = this;
    const { scale, page } = viewport;
    const { upright, staffSpace } = page;
    if (handles) this.#ring(selected);
    for (const version of selected.versions ?? [selected]) {
      const head = page.headOf(version);
      if (head && version.state !== "rejected")
        this.#stroke([upright.corners(head.box)], this.vocabulary.get(head.label).colour, 2);
    }
    for (const version of selected.versions ?? []) this.#paintAlike([version], 2, false);
    this.#paintAlike([selected], 2.5, false);
    const side = Math.min(5 / scale, 0.35 * staffSpace);
    for (const [x, y] of handles ? upright.corners(selected.box, side / 2) : []) {
      this.#pen("#fff", 2);
      context.rect(x - side / 2, y - side / 2, side, side);
      context.stroke();
      context.fillStyle = INK;
      context.fill();
    }
  }
}
