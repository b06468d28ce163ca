/** One page in the browser: the server's labels, with the edits that are still on their way on top. */

import { GONE, ask, checked, reach } from "../../shared/server.js";
import { centre } from "./labels.js";
import { Upright } from "./upright.js";

/** @import { Edit } from "./editor.js" */
/** @import { Box, Label, Point } from "./labels.js" */
/** @import { Pages } from "./pages.js" */

/**
 * @typedef {object} ModelRun What a model measured when it last looked at the page.
 * @property {number} id
 * @property {number} [staff_space]
 * @property {Box[]} staves
 * @property {string} [reason] Why it found nothing.
 * @property {number} [rotation]
 */

// The numbers here are judgements, not measurements.
/** For this long after someone else's change appears, an edit counts as made without having seen it. */
const UNSEEN_MILLISECONDS = 1500;
/** The wait between a receipt and asking for the page's changes, so that quick keys share one request. */
const SYNC_DELAY_MILLISECONDS = 120;
/** On a page without staves: its width, and the height of a line of the reading order, in staff spaces. */
const ASSUMED_PAGE_WIDTH = 100;
const ASSUMED_LINE_HEIGHT = 10;
/** Under a click, a box with up to this many times the area of the smallest counts as just as small. */
const ABOUT_AS_SMALL = 1.5;

/** A page's picture and labels as the user sees them. It keeps itself in step with the server. */
export class Page {
  // As the server describes the page.
  file = "";
  title = "";
  width = 0;
  height = 0;
  has_music = false;
  seems_empty = false;
  /** @type {number | null} */
  given_staff_space = null;
  sensitivity = 0;
  pages_in_file = 1;
  /** The model has yet to look with the present classes and sensitivity. */
  awaits_model = false;
  /** @type {ModelRun | undefined} */
  run;
  /** @type {number[] | undefined} How far the server's log went at the last answer, and the classes' revision. */
  cursor;

  /** @type {Upright | undefined} */
  upright;
  /** @type {Map<number, Label>} By id, with the waiting edits applied. */
  labels = new Map();
  /** @type {Set<string>} The kinds that are marked complete. */
  marked = new Set();
  /** @type {ImageBitmap[]} The picture, then at half and a quarter of its size once they are made. */
  pictures = [];
  loaded = false;
  /** @type {Map<number, Label>} The labels as the server last sent them. */
  #stored = new Map();
  /** @type {string[]} The kinds that the server last said are marked complete. */
  #storedMarks = [];
  /** @type {Map<string, {edit: Edit, author: string, stored: boolean}>} By key, the edits that `#stored` lacks. */
  #pending = new Map();
  #syncing = Promise.resolve();
  /** @type {Promise<Page> | null} */
  #loading = null;
  #halving = false;
  #syncSoon = 0;

  /** @param {Pages} pages @param {number} id */
  constructor(pages, id) {
    this.pages = pages;
    this.vocabulary = pages.vocabulary;
    this.states = pages.states;
    this.id = id;
    this.url = `${pages.base}/pages/${id}`;
  }

  /** Pixels from one staff line to the next, or a guess if no staff was found. */
  get staffSpace() {
    return this.run?.staff_space ?? this.width / ASSUMED_PAGE_WIDTH;
  }

  /** The note head that a label is tied to, unless that is gone or rejected. @param {Partial<Label>} label */
  headOf({ note_head }) {
    const head = typeof note_head === "number" ? this.labels.get(note_head) : undefined;
    return this.vocabulary.isHead(head) ? head : undefined;
  }

  /** Fetch the picture and the labels, unless that has been done. After a failure it can be called again. */
  load() {
    return (this.#loading ??= Promise.all([this.sync(), this.#loadPicture()]).then(
      () => Object.assign(this, { loaded: true }),
      (error) => {
        this.#loading = null;
        throw error;
      },
    ));
  }

  /** Fetch what has changed. One at a time, so that no older answer undoes a newer one. */
  sync() {
    const next = this.#syncing.then(() => this.#fetchChanges());
    this.#syncing = next.catch((error) => {
      if (error.status === GONE) this.pages.forget(this, error.message);
    });
    return next;
  }

  /** Change how the page is read. The model then looks again. @param {string} setting @param {unknown} value */
  async set(setting, value) {
    await ask(`${this.url}/${setting}`, {}, { method: "POST", body: JSON.stringify(value) });
    await this.sync();
  }

  /** Show an edit at once, before the server has it. @param {Edit} edit @param {string} author */
  stage(edit, author) {
    this.#pending.set(edit.key, { edit, author, stored: false });
    this.#show(edit, author);
  }

  /** Note that the server has dealt with these edits, and soon fetch what it made of them. @param {Edit[]} edits */
  acknowledge(edits) {
    for (const { key } of edits) if (this.#pending.has(key)) this.#pending.get(key).stored = true;
    if (!this.cursor) return;
    this.#syncSoon ||= setTimeout(() => {
      this.#syncSoon = 0;
      this.sync().catch(() => {});
    }, SYNC_DELAY_MILLISECONDS);
  }

  /**
   * The keys of the decisions that the user has seen on this label, and that an edit therefore replaces.
   * @param {Partial<Label>} label
   */
  revisionsSeen(label) {
    return (label.unseen?.until > performance.now() ? label.unseen.revisions : label.revisions) ?? [];
  }

  /** The labels sorted staff by staff, and from left to right. @param {Label[]} labels */
  inReadingOrder(labels) {
    // Even a skew that is too slight for the view to correct is undone here, or a long staff would run into the next.
    const level = new Upright({ turn: this.run?.rotation ?? 0, stretch: this.upright.stretch });
    /** @param {Box} box */
    const placeOf = (box) => level.shown(centre(box));
    const levels = (this.run?.staves ?? []).map((staff) => placeOf(staff)[1]).sort((a, b) => a - b);
    /** The number of the nearest staff. @param {number} y */
    const line = (y) => {
      if (!levels.length) return Math.floor(y / (ASSUMED_LINE_HEIGHT * this.staffSpace));
      return levels.findIndex((own, index) => y < (own + (levels[index + 1] ?? Infinity)) / 2);
    };
    return labels
      .map((label) => ({ label, place: placeOf(label.box) }))
      .map(({ label, place: [x, y] }) => ({ label, x, line: line(y) }))
      .sort((a, b) => a.line - b.line || a.x - b.x || a.label.id - b.label.id)
      .map(({ label }) => label);
  }

  /**
   * The smallest box at a point of the upright page. Of boxes that are about as small, the one whose middle is nearest.
   * @param {Point} point @param {number} slack How far outside a box the point may lie.
   * @param {(label: Label) => boolean} wanted
   * @returns {Label | undefined}
   */
  at(point, slack, wanted) {
    const [[px, py], down] = [this.upright.stored(point), slack / this.upright.stretch];
    /** @param {Label} label */
    const isHit = ({ box: [x, y, w, h] }) =>
      px >= x - slack && px <= x + w + slack && py >= y - down && py <= y + h + down;
    const hits = [...this.labels.values()].filter((label) => isHit(label) && wanted(label));
    const standing = hits.filter(({ state }) => state !== "rejected");
    const candidates = standing.length ? standing : hits;
    /** @param {Label} label */
    const area = ({ box }) => box[2] * box[3];
    /** @param {Label} label */
    const distance = ({ box }) => Math.hypot(...this.upright.shown(centre(box)).map((at, axis) => at - point[axis]));
    const least = Math.min(...candidates.map(area));
    return candidates
      .filter((label) => area(label) <= ABOUT_AS_SMALL * least)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  /** Work out what is shown: the server's labels and marks, with the waiting edits on top. */
  rebuild() {
    this.labels = new Map();
    for (const label of this.#stored.values()) this.#put(label);
    this.marked = new Set(this.#storedMarks);
    for (const { edit, author } of this.#pending.values()) this.#show(edit, author);
  }

  /** Show a label under its class's present name, unless the class is retired. @param {Label} label */
  #put(label) {
    const name = this.vocabulary.nameNow(label.label);
    if (name) this.labels.set(label.id, name === label.label ? label : { ...label, label: name });
    else this.labels.delete(label.id);
  }

  /** Apply an edit to what is shown, as the server will. @param {Edit} edit @param {string} author */
  #show(edit, author) {
    if (edit.kind) {
      if (edit.complete) this.marked.add(edit.kind);
      else this.marked.delete(edit.kind);
      return;
    }
    const undecided = this.states.undecided.includes(edit.state);
    // A box that no model proposed is gone once its addition is undone.
    if (undecided && !edit.run) {
      this.labels.delete(edit.id);
      return;
    }
    const who = undecided ? {} : { author, time: new Date().toISOString() };
    this.#put(/** @type {Label} */ ({ ...edit, ...who, revisions: [edit.key] }));
    // A note head that a decision is tied to is more than a possible miss.
    const head = undecided || edit.state === "rejected" ? undefined : this.headOf(edit);
    if (head?.state === "suspected") this.labels.set(head.id, { ...head, state: "proposed" });
  }

  async #fetchChanges() {
    const stored = [...this.#pending].filter(([, entry]) => entry.stored);
    const query = { since: this.cursor?.join(), blind: this.pages.blind };
    const { labels, gone, whole, marked, page, ...rest } = await ask(this.url, query);
    if (rest.cursor.at(-1) !== this.vocabulary.revision) await this.pages.refreshClasses();
    const changed = String(rest.cursor) !== String(this.cursor) || stored.length;
    const { upright, ...about } = page;
    Object.assign(this, about, rest);
    if (upright.turn !== this.upright?.turn || upright.stretch !== this.upright.stretch)
      this.upright = new Upright(upright, this.width, this.height);
    if (!changed) return;
    if (whole) this.#stored.clear();
    for (const id of gone) this.#stored.delete(id);
    for (const label of labels) {
      const shown = this.labels.get(label.id);
      if (shown && String(shown.revisions) !== String(label.revisions)) {
        if (label.author !== this.pages.author())
          label.unseen = { revisions: this.revisionsSeen(shown), until: performance.now() + UNSEEN_MILLISECONDS };
        if (label.state === "disputed" && shown.state !== "disputed") this.pages.onDispute(this, label);
      }
      this.#stored.set(label.id, label);
    }
    for (const [key] of stored) this.#pending.delete(key);
    this.#storedMarks = marked;
    this.rebuild();
    this.pages.onChange(this);
  }

  async #loadPicture() {
    const response = await checked(await reach(`${this.url}/image`));
    this.pictures = [await createImageBitmap(await response.blob())];
  }

  /**
   * The size of the picture that suits a zoom. Smaller ones are made as needed: shrinking by more than half flickers.
   * @param {number} zoom Screen pixels per page pixel.
   */
  pictureFor(zoom) {
    const { pictures } = this;
    const last = pictures.at(-1);
    if (last && last.width > 2 * zoom * this.width && !this.#halving) {
      this.#halving = true;
      /** @type {ImageBitmapOptions} */
      const half = {
        resizeWidth: Math.ceil(last.width / 2),
        resizeHeight: Math.ceil(last.height / 2),
        resizeQuality: "low",
      };
      createImageBitmap(last, half).then((picture) => {
        pictures.push(picture);
        this.#halving = false;
        this.pages.onChange(this);
      });
    }
    return pictures.findLast(({ width }) => width >= zoom * this.width) ?? pictures[0];
  }
}
