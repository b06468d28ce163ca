/** The page view: the selection, and what each action does to it. */

import { NOTE_HEAD, VERIFIED, centre, counted, kindOf, overlap } from "./labels.js";
import { Painter } from "./painter.js";
import { listenToPointer } from "./pointer.js";
import { ask } from "./server.js";
import { Viewport } from "./viewport.js";

const CROP_STAFF_SPACE = 26;

export class PageView {
  /** @type {import("./pages.js").Page | undefined} */
  page;
  selectedId = null;
  /** @type {import("./labels.js").Label | null} The anchored detector's answer to a click. Nothing stores it until it is accepted. */
  suggestion = null;
  /** @type {"add" | "redraw" | "tie" | null} */
  tool = null;
  /** @type {import("./labels.js").Box | null} */
  draft = null;
  holdingSpace = false;
  #lastAdded = "sharp";
  #frame = 0;

  /** @param {import("./review.js").Review} review */
  constructor(review) {
    this.review = review;
    [this.viewport, this.crop] = [".page", ".crop"].map(
      (part) => new Viewport(review.part(part), () => this.repaint()),
    );
    this.painters = [this.viewport, this.crop].map((viewport) => new Painter(viewport, review.data.colours));
    listenToPointer(this);
  }

  get selected() {
    return (
      this.page?.labels.get(this.selectedId) ?? (this.suggestion?.id === this.selectedId ? this.suggestion : undefined)
    );
  }

  /** Show a page, at a symbol or else at the first that is undecided. @param {number} id @param {number} [symbol] */
  async open(id, symbol) {
    const { review } = this;
    if (id !== this.page?.id || review.pages.shown !== this.page) {
      const cached = review.pages.get(id).loaded;
      const page = await review.whileLoading(review.pages.get(id).load());
      this.page = this.crop.page = review.pages.shown = page;
      this.viewport.open(page);
      review.onPage(page);
      if (cached) page.sync().catch(() => {});
    }
    const inOrder = review.queue.order === "reading";
    this.select(symbol ?? (inOrder ? review.queue.next(this.page, null, 1)?.symbol : null) ?? null, true);
  }

  /** @param {1 | -1} direction */
  async turn(direction) {
    const { pages } = this.review;
    if (!pages.neighbour(this.page.id, direction)) await pages.refreshList();
    const next = pages.neighbour(this.page.id, direction);
    if (next) await this.open(next.id);
    else this.review.say(`This is the ${direction > 0 ? "last" : "first"} page.`);
  }

  /** @param {number | null} id */
  select(id, follow = false) {
    this.selectedId = id;
    this.tool = null;
    if (follow && this.selected) this.viewport.follow(this.selected.box);
  }

  /** @param {1 | -1} direction @param {boolean} [decided] After a decision, pass over what has one. */
  async step(direction, decided = false) {
    const { queue } = this.review;
    const place = await queue.next(this.page, this.selectedId, direction, decided);
    if (place) return this.open(place.page, place.symbol);
    if (queue.order === "doubt") return this.review.say("Nothing is left in the queue.");
    if (!this.selected) return this.review.say("No box on this page fits the filters.");
    if (!decided)
      return this.review.say(
        direction > 0 ? "That was the last box here. Press ] for the next page." : "This is the first box.",
      );
    // A key that is pressed once too often must not change the last decision.
    this.select(null);
    this.review.say("Nothing is left to check here. Press C to complete the page, or ] for the next one.");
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

  reject() {
    if (this.selected === this.suggestion) return this.select(this.suggestion.note_head);
    if (this.selected.state !== "rejected") this.#change({ state: "rejected" });
    return this.step(1, true);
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

  /** Settle a dispute. @param {import("./labels.js").Label} version */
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
      label === NOTE_HEAD
        ? { note_head: null, key_signature: false }
        : was.label === NOTE_HEAD && { note_head: "nearest" };
    this.correct({ label, ...link });
  }

  toggleKey() {
    const inKey = !this.selected.key_signature;
    this.correct({ key_signature: inKey, note_head: inKey ? null : "nearest" });
  }

  /** @param {import("./labels.js").Label} head A second click on its own head unties an accidental. */
  tie(head) {
    if (!this.selected || this.selected.label === NOTE_HEAD)
      return this.review.say("Select an accidental first, then Shift+click its note head.");
    this.correct({ note_head: head.id === this.selected.note_head ? null : head.id, key_signature: false });
  }

  /** Move the box, or with `resize` its lower right corner, by a small step. */
  nudge(across, down, resize) {
    const { page } = this;
    const step = Math.max(1, Math.round(page.staffSpace / 20));
    const box = [...this.selected.box];
    box[resize ? 2 : 0] += across * step;
    box[resize ? 3 : 1] += down * step;
    const [x, y, width, height] = box;
    if (Math.min(x, y, width - 1, height - 1, page.width - x - width, page.height - y - height) >= 0)
      this.correct({ box });
  }

  /** @param {Partial<import("./labels.js").Label>} changes */
  correct(changes) {
    this.#change({ ...changes, state: this.#verified("corrected") });
    this.tool = null;
  }

  /** The class is a guess, which one digit mends. @param {import("./labels.js").Box} box */
  add(box) {
    const known = [...this.page.labels.values()];
    const suspected = known.find((label) => label.state === "suspected" && overlap(label.box, box) > 0.3);
    const [headSized, tall] = [
      box[3] < 1.5 * this.page.staffSpace && box[2] > box[3],
      box[3] > 1.8 * this.page.staffSpace,
    ];
    const guess = headSized ? NOTE_HEAD : tall && this.#lastAdded === NOTE_HEAD ? "sharp" : this.#lastAdded;
    const label = this.tool === "add" ? this.#lastAdded : (suspected?.label ?? guess);
    const before = suspected ?? { id: this.#newId(), label, box, score: 1, state: "proposed" };
    this.#change(
      { label, box, state: "added", note_head: label === NOTE_HEAD ? null : "nearest", key_signature: false },
      before,
    );
    this.select(before.id);
  }

  /** Mark the page complete for these kinds, or open it again. @param {string[]} kinds */
  async toggleComplete(kinds) {
    const { page, review } = this;
    const mark = (kind, complete) => ({
      page,
      before: { kind, complete: !complete, run: page.run?.id },
      after: { kind, complete, run: page.run?.id },
    });
    const among = (states) =>
      page.inReadingOrder(
        [...page.labels.values()].filter((label) => kinds.includes(kindOf(label)) && states.includes(label.state)),
      );
    if (this.isComplete(kinds)) {
      review.editor.commit([mark(kinds.at(-1), false)]);
      return review.say("The page is open again, and no longer counts as complete. Z takes that back.");
    }
    const [[question], left] = [among(["unsure", "disputed"]), among(["proposed"])];
    if (question) {
      this.select(question.id, true);
      return review.say(`Decide on this ${question.state} box before completing the page.`);
    }
    const misses = among(["suspected"]);
    const text = [
      left.length &&
        `It accepts ${counted(left.length, kinds.length > 1 ? "unchecked symbol" : "unchecked accidental")}.`,
      misses.length && `It dismisses ${counted(misses.length, "place")} where the model may have missed one.`,
    ]
      .filter(Boolean)
      .join(" ");
    if (text && (await review.prompt("Complete this page?", { text, confirm: "Accept and complete" })) === null) return;
    const accepted = left.map((before) => ({ page, before, after: { ...before, state: "accepted" } }));
    review.editor.commit([
      ...accepted,
      ...kinds.filter((kind) => !page.marked.has(kind)).map((kind) => mark(kind, true)),
    ]);
    review.say("The page is complete. Press ] for the next one.");
  }

  /** @param {string[]} kinds */
  isComplete(kinds) {
    if (!this.page || !kinds.every((kind) => this.page.marked.has(kind))) return false;
    return ![...this.page.labels.values()].some(
      (label) => kinds.includes(kindOf(label)) && ["proposed", "unsure", "disputed"].includes(label.state),
    );
  }

  async setStaffSpace() {
    const { page, review } = this;
    const measured = page.given_staff_space
      ? await review.whileLoading(ask(`${page.url}/measured-staff-space`))
      : page.run?.staff_space;
    const found = measured ? `It measures ${measured.toFixed(1)} on this page.` : "None was found on this page.";
    const text = `Pixels from one staff line to the next. ${found} Leave it empty to have it measured. The model then looks again, and decisions stay.`;
    const value = await review.prompt("Staff space", {
      text,
      label: "Pixels",
      type: "number",
      value: page.given_staff_space ?? "",
    });
    if (value !== null) await review.whileLoading(page.set("staff-space", value ? Number(value) : null));
  }

  /** Overrule the verdict that the page is empty, or take that back. @param {boolean} hasMusic */
  setHasMusic(hasMusic) {
    return this.review.whileLoading(this.page.set("has-music", hasMusic));
  }

  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const { page, selected, draft } = this;
      if (!page) return;
      const { labelsWanted, statesWanted, states } = this.review.queue;
      const wanted = ({ label, state }) =>
        labelsWanted.includes(label) && (states === "all" || statesWanted.includes(state));
      const shown = [...page.labels.values()].filter((label) => label.state !== "suspected" || wanted(label));
      this.painters[0].paint(shown, { selected, draft, wanted, handles: true });
      if (selected)
        this.crop.show(
          centre(selected.box),
          Math.min(CROP_STAFF_SPACE / page.staffSpace, (0.8 * this.crop.size[1]) / selected.box[3]),
        );
      this.painters[1].paint([], { selected });
    });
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
