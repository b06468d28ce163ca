/** The page view: which page is shown, and which box is selected. */

import { GONE } from "../../shared/server.js";
import { counted } from "../labels/labels.js";
import { Painter } from "./painter.js";
import { Viewport } from "./viewport.js";

/** @import { Label } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Upright } from "../labels/upright.js" */
/** @import { Review } from "../review.js" */
/** @import { Draft } from "./dragging.js" */

/** @typedef {"add" | "redraw" | "tie"} Tool What the next drag or click on the page is for. */

// The close-up's size is a judgement: screen pixels per staff space, unless the box would fill more of it.
const CLOSE_UP_PIXELS_PER_SPACE = 26;
const CLOSE_UP_MOST_FILLED = 0.8;

/** Shows one page and a close-up of the selected box, and moves from box to box and from page to page. */
export class PageView {
  /** @type {Page | undefined} */
  page;
  /** @type {number | null} */
  selectedId = null;
  /** @type {Label | null} The anchored detector's answer to a click. Nothing stores it until it is accepted. */
  suggestion = null;
  /** @type {Tool | null} */
  tool = null;
  /** @type {Draft | null} What the drag that is under way would make. */
  draft = null;
  /** @type {Label | null} The version of a disputed box that is pointed at. */
  previewed = null;
  holdingSpace = false;
  #frame = 0;
  /** @type {Upright | undefined} As the page was last painted. */
  #upright;

  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.viewport = new Viewport(review.part(".page"), () => this.repaint());
    this.crop = new Viewport(review.part(".crop"), () => this.repaint());
    this.pagePainter = new Painter(this.viewport, review.vocabulary);
    this.cropPainter = new Painter(this.crop, review.vocabulary);
  }

  /** The selected label, which may be the suggestion. */
  get selected() {
    return (
      this.page?.labels.get(this.selectedId) ?? (this.suggestion?.id === this.selectedId ? this.suggestion : undefined)
    );
  }

  /** Whether a label is drawn. A possible miss is only if the filters or the tool ask for it. @param {Label} label */
  shows(label) {
    const { queue, vocabulary } = this.review;
    return label.state !== "suspected" || queue.highlights(label) || (this.tool === "tie" && vocabulary.isHead(label));
  }

  /** Show a page, at a symbol or else at the first that is undecided. @param {number} id @param {number} [symbol] */
  async open(id, symbol) {
    const { review } = this;
    if (id !== this.page?.id || review.pages.shown !== this.page) {
      const cached = review.pages.get(id).loaded;
      const page = await review.whileLoading(review.pages.get(id).load());
      this.page = this.crop.page = review.pages.shown = page;
      this.#upright = page.upright;
      this.suggestion = null;
      this.viewport.open(page);
      review.onPage(page);
      if (cached) page.sync().catch(() => {});
    }
    const inOrder = review.queue.order === "reading";
    this.select(symbol ?? (inOrder ? review.queue.nextOnPage(this.page, null, 1)?.symbol : null) ?? null, true);
  }

  /** Show no page. */
  close() {
    this.page = this.viewport.page = this.crop.page = this.review.pages.shown = undefined;
    this.suggestion = null;
    this.select(null);
  }

  /**
   * Go to the next or previous page, passing over any that was removed.
   * @param {1 | -1} direction @returns {Promise<void>}
   */
  async turn(direction) {
    const { pages } = this.review;
    if (!pages.neighbour(this.page.id, direction)) await pages.refreshList();
    const next = pages.neighbour(this.page.id, direction);
    if (!next) return this.review.say(`This is the ${direction > 0 ? "last" : "first"} page.`);
    await this.open(next.id).catch(async (error) => {
      if (error.status !== GONE) throw error;
      await pages.refreshList();
      await this.turn(direction);
    });
  }

  /** Select a label or nothing, and put the tool away. With `follow`, bring it into view. @param {number | null} id */
  select(id, follow = false) {
    this.selectedId = id;
    this.tool = null;
    if (follow && this.selected) this.viewport.follow(this.selected);
  }

  /**
   * Go to the queue's next or previous box, or say that there is none.
   * @param {1 | -1} direction @param {boolean} [decided] A decision was just made, so pass over what has one.
   */
  async step(direction, decided = false) {
    const { queue } = this.review;
    const { page, selectedId } = this;
    const isDoubt = queue.order === "doubt";
    const place = isDoubt
      ? await queue.doubtful.next({ page: page.id, symbol: selectedId }, direction, decided)
      : queue.nextOnPage(page, selectedId, direction, decided);
    if (place) return this.open(place.page, place.symbol);
    if (direction < 0 && (isDoubt || this.selected)) return this.review.say("This is the first box.");
    if (!isDoubt && !this.selected) return this.review.say("No box on this page fits the filters.");
    if (!isDoubt && !decided) return this.review.say("That was the last box here. Press ] for the next page.");
    // A key that is pressed once too often must not change the last decision.
    this.select(null);
    this.review.say(isDoubt ? await this.#endOfQueue() : this.#endOfPage());
  }

  async #endOfQueue() {
    const left = await this.review.queue.doubtful.startNextRound();
    if (!left) return "Nothing is left in the queue.";
    return `That was the end of the queue. Press → to go back to the ${left > 1 ? `${left} boxes` : "box"} still in it.`;
  }

  #endOfPage() {
    const { wants } = this.review.queue;
    const aside = [...this.page.labels.values()].filter((label) => label.state === "unsure" && wants(label)).length;
    if (!aside) return "Nothing is left to check here. Press C to complete the page, or ] for the next one.";
    return `Only ${counted(aside, "unsure symbol")} left here. Press → to decide, or ] for the next page.`;
  }

  /** Paint the page and the close-up at the next frame. */
  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const { page, crop } = this;
      const selected = this.selected && this.previewed ? { ...this.previewed, id: this.selectedId } : this.selected;
      // A new run may have found that the page lies differently.
      if (page && page.upright !== this.#upright) this.viewport.open(page);
      this.#upright = page?.upright;
      const wanted = this.review.queue.highlights;
      const shown = [...(page?.labels.values() ?? [])].filter((label) => this.shows(label));
      this.pagePainter.paint(shown, { selected, draft: this.draft?.outline, wanted, handles: true });
      if (selected) {
        const [, , width, height] = page.upright.box(selected.box);
        const largest = CLOSE_UP_MOST_FILLED * Math.min(crop.size[0] / width, crop.size[1] / height);
        crop.show(crop.centreOf(selected), Math.min(CLOSE_UP_PIXELS_PER_SPACE / page.staffSpace, largest));
      }
      this.cropPainter.paint([], { selected });
    });
  }
}
