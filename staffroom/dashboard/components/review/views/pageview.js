/** The page view: the selection, and what each action does to it. */

import { NOTE_HEAD, VERIFIED, counted, inWords, isHead, overlap } from "../labels/labels.js";
import { Painter } from "./painter.js";
import { listenToPointer } from "./pointer.js";
import { GONE, ask } from "../../shared/server.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {import("../labels/labels.js").Box} Box
 * @typedef {import("../labels/labels.js").Label} Label
 */

const CROP_STAFF_SPACE = 26;

export class PageView {
  /** @type {import("../labels/pages.js").Page | undefined} */
  page;
  selectedId = null;
  /** @type {Label | null} The anchored detector's answer to a click. Nothing stores it until it is accepted. */
  suggestion = null;
  /** @type {"add" | "redraw" | "tie" | null} */
  tool = null;
  /** @type {{box: Box, outline: import("../labels/labels.js").Point[]} | null} What a drag would make, and how it is shown. */
  draft = null;
  /** @type {Label | null} The version of a disputed box that is pointed at. */
  previewed = null;
  holdingSpace = false;
  #lastAdded = "sharp";
  #frame = 0;
  /** @type {import("./upright.js").Upright | undefined} As the page was last painted. */
  #upright;

  /** @param {import("../review.js").Review} review */
  constructor(review) {
    this.review = review;
    this.viewport = new Viewport(review.part(".page"), () => this.repaint());
    this.crop = new Viewport(review.part(".crop"), () => this.repaint());
    this.painters = [this.viewport, this.crop].map((viewport) => new Painter(viewport, review.data.colours));
    listenToPointer(this);
  }

  get selected() {
    return (
      this.page?.labels.get(this.selectedId) ?? (this.suggestion?.id === this.selectedId ? this.suggestion : undefined)
    );
  }

  /** A possible miss is drawn only where it is asked for. @param {Label} label */
  shows(label) {
    return label.state !== "suspected" || this.review.queue.highlights(label) || (this.tool === "tie" && isHead(label));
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

  close() {
    this.page = this.viewport.page = this.crop.page = this.review.pages.shown = undefined;
    this.suggestion = null;
    this.select(null);
  }

  /** @param {1 | -1} direction */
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

  /** @param {number | null} id */
  select(id, follow = false) {
    this.selectedId = id;
    this.tool = null;
    if (follow && this.selected) this.viewport.follow(this.selected);
  }

  /** @param {1 | -1} direction @param {boolean} [decided] After a decision, pass over what has one. */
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

  /** A click. On a note head without an accidental, the anchored detector is asked for one. */
  pick(label) {
    const again = label && this.suggestion?.note_head === label.id;
    this.suggestion = null;
    this.select(label?.id ?? null);
    const served = [...this.page.labels.values()].some(
      ({ note_head, state }) => note_head === label?.id && state !== "rejected",
    );
    if (label?.label === NOTE_HEAD && label.state !== "rejected" && !again && !served)
      this.#suggest(label).catch((error) => this.review.say(error.message));
  }

  async #suggest(head) {
    const { page, review } = this;
    const found = await ask(`${page.url}/accidental`, { head: head.box });
    if (this.page !== page || this.selectedId !== head.id) return;
    if (!found) return review.say("No accidental was seen at this note head. Drag to draw one.");
    const known = [...page.labels.values()].find(
      (label) => label.label !== NOTE_HEAD && overlap(label.box, found.box) > 0.4,
    );
    if (!known || known.state === "rejected")
      this.suggestion = { ...found, id: this.#newId(), state: "suspected", note_head: head.id };
    this.select(this.suggestion?.id ?? known.id);
    review.update();
  }

  accept() {
    const { state } = this.selected;
    if (state === "disputed")
      return this.review.say("Two people decided differently here. Choose a version on the right, or go on with →.");
    if (!VERIFIED.includes(state)) this.#change({ state: this.#verified("accepted") });
    return this.step(1, true);
  }

  async reject() {
    if (this.selected === this.suggestion) return this.select(Number(this.suggestion.note_head));
    const warning = this.#untyingInWords();
    if (this.selected.state !== "rejected") this.#change({ state: "rejected" });
    await this.step(1, true);
    if (warning) this.review.say(warning);
  }

  async setAside() {
    const { selected } = this;
    const comment = await this.review.prompt("Set aside as unsure", {
      label: "Comment",
      value: selected.comment ?? "",
    });
    if (comment === null) return;
    this.#change({ state: "unsure", comment }, selected);
    return this.step(1, true);
  }

  /** Settle a dispute. @param {Label} version */
  keep(version) {
    const { revisions, run } = this.selected;
    this.review.editor.commit([
      {
        page: this.page,
        before: { ...this.selected, unseen: null, revisions },
        after: { ...version, run, comment: version.state === "unsure" ? version.comment : undefined },
      },
    ]);
  }

  /** @param {string} label */
  relabel(label) {
    const was = this.selected;
    if (!was || this.tool === "add") return void (this.#lastAdded = label);
    if (!was.run) this.#lastAdded = label;
    if (label === was.label) return VERIFIED.includes(was.state) || this.#change({ state: this.#verified("accepted") });
    const link =
      label === NOTE_HEAD ? { note_head: null, key_signature: false } : this.#linkAnew(was.label === NOTE_HEAD);
    const warning = this.#untyingInWords();
    this.correct({ label, ...link });
    if (warning) this.review.say(warning);
  }

  toggleKey() {
    const inKey = !this.selected.key_signature;
    this.correct({ key_signature: inKey, note_head: inKey ? null : "nearest" });
  }

  /** @param {Label | undefined} head A second click on its own head unties an accidental. */
  tie(head) {
    if (!this.selected || this.selected.label === NOTE_HEAD)
      return this.review.say("Select an accidental first, then Shift+click its note head.");
    if (!head) return this.review.say("No note head is known there. Draw its box first.");
    this.correct({ note_head: head.id === this.selected.note_head ? null : head.id, key_signature: false });
  }

  /** Move the box, or with `resize` its lower right corner, by a small step. */
  nudge(across, down, resize) {
    const { page } = this;
    const box = page.upright.nudged(this.selected.box, [across, down], page.staffSpace / 20, resize);
    const [x, y, width, height] = box;
    if (Math.min(x, y, width - 1, height - 1, page.width - x - width, page.height - y - height) >= 0)
      this.correct({ box });
  }

  /** @param {Box} box */
  reshape(box) {
    this.correct({ box, ...this.#linkAnew() });
  }

  /** @param {Partial<Label>} changes */
  correct(changes) {
    this.#change({ ...changes, state: this.#verified("corrected") });
    this.tool = null;
  }

  /** The class is a guess, which one digit mends. @param {Box} box @param {Box} shown As it was drawn on the upright page. */
  add(box, [, , width, height]) {
    const known = [...this.page.labels.values()];
    const suspected = known.find((label) => label.state === "suspected" && overlap(label.box, box) > 0.3);
    const headSized = height < 1.5 * this.page.staffSpace && width > height;
    const tall = height > 1.8 * this.page.staffSpace;
    const guess = headSized ? NOTE_HEAD : tall && this.#lastAdded === NOTE_HEAD ? "sharp" : this.#lastAdded;
    const label = this.tool === "add" ? this.#lastAdded : (suspected?.label ?? guess);
    const before = suspected ?? { id: this.#newId(), label, box, score: 1, state: "proposed" };
    this.#change(
      { label, box, state: "added", note_head: label === NOTE_HEAD ? null : "nearest", key_signature: false },
      before,
    );
    this.select(before.id);
  }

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
      this.painters[0].paint(shown, { selected, draft: this.draft?.outline, wanted, handles: true });
      if (selected) {
        const [, , , height] = page.upright.box(selected.box);
        crop.show(crop.centreOf(selected), Math.min(CROP_STAFF_SPACE / page.staffSpace, (0.8 * crop.size[1]) / height));
      }
      this.painters[1].paint([], { selected });
    });
  }

  /**
   * A note head that was only guessed from a drawn box and its class is guessed again when those change: a flat's head
   * is lower than a sharp's. One that a person or the model chose stays. @returns {Partial<Label>}
   */
  #linkAnew(always = false) {
    return always || this.review.editor.isLinkGuessed(this.selected) ? { note_head: "nearest" } : {};
  }

  /** What becomes of the verified accidentals of the selected note head, if that is taken away. */
  #untyingInWords() {
    const tied = [...this.page.labels.values()].filter(
      ({ note_head, state }) => note_head === this.selectedId && VERIFIED.includes(state),
    );
    if (!isHead(this.selected) || !tied.length) return "";
    const names = tied.map(({ label }) => inWords(label).toLowerCase()).join(" and ");
    const verb = tied.length > 1 ? "are" : "is";
    return `The verified ${names} of that note head ${verb} now unsure, and the page is open until you decide. Z takes that back.`;
  }

  #verified(state) {
    return this.selected.run && !["suspected", "added"].includes(this.selected.state) ? state : "added";
  }

  #change(changes, before = this.selected) {
    this.review.editor.commit([{ page: this.page, before, after: { ...before, comment: undefined, ...changes } }]);
    this.suggestion = null;
  }

  #newId() {
    return this.review.data.firstAddedId + Math.floor(Math.random() * 2 ** 48);
  }
}
