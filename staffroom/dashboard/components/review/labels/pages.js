/** The pages in the browser: each is the server's labels, with the edits that are still on their way on top. */

import { centre } from "./labels.js";
import { GONE, ask, checked, reach } from "../../shared/server.js";
import { Upright } from "../views/upright.js";

/** @typedef {import("./labels.js").Label} Label */

const PAGES_KEPT = 8;
/** For this long after someone else's change appears, an edit counts as made without having seen it. */
const UNSEEN_MILLISECONDS = 1500;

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
  /** @type {{id: number, staff_space?: number, staves: import("./labels.js").Box[], reason?: string, rotation?: number} | undefined} */
  run;
  /** @type {number[] | undefined} */
  cursor;

  /** @type {Upright | undefined} */
  upright;
  /** @type {Map<number | string, Label>} */
  labels = new Map();
  /** The kinds that are marked complete. */
  marked = new Set();
  /** @type {ImageBitmap[]} The picture, then at half and a quarter of its size once they are made. */
  pictures = [];
  loaded = false;
  #stored = new Map();
  #pending = new Map();
  #syncing = Promise.resolve();
  #loading = null;
  #halving = false;
  #syncSoon = 0;

  /** @param {Pages} pages @param {number} id */
  constructor(pages, id) {
    this.pages = pages;
    this.id = id;
    this.url = `${pages.base}/pages/${id}`;
  }

  get staffSpace() {
    return this.run?.staff_space ?? this.width / 100;
  }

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
    this.#syncing = next.catch((error) => void (error.status === GONE && this.pages.forget(this, error.message)));
    return next;
  }

  /** Change how the page is read. The model then looks again. @param {string} setting @param {unknown} value */
  async set(setting, value) {
    await ask(`${this.url}/${setting}`, {}, { method: "POST", body: JSON.stringify(value) });
    await this.sync();
  }

  /** Show an edit at once. @param {import("./editor.js").Edit} edit @param {string} author */
  stage(edit, author) {
    this.#pending.set(edit.key, { edit, author, stored: false });
    this.#show(edit, author);
  }

  /** @param {{key: string}[]} edits */
  acknowledge(edits) {
    for (const { key } of edits) if (this.#pending.has(key)) this.#pending.get(key).stored = true;
    if (!this.cursor) return;
    this.#syncSoon ||= setTimeout(() => {
      this.#syncSoon = 0;
      this.sync().catch(() => {});
    }, 120);
  }

  /** The decisions that an edit of this label replaces. @param {Partial<Label>} label */
  revisionsSeen(label) {
    return (label.unseen?.until > performance.now() ? label.unseen.revisions : label.revisions) ?? [];
  }

  /** Staff by staff and left to right. @param {Label[]} labels */
  inReadingOrder(labels) {
    // Also the skew that the view leaves, or a long staff would run into the next.
    const level = new Upright({ turn: this.run?.rotation ?? 0, stretch: this.upright.stretch });
    const placeOf = (box) => level.shown(centre(box));
    const levels = (this.run?.staves ?? []).map((staff) => placeOf(staff)[1]).sort((a, b) => a - b);
    const line = (y) => {
      const below = levels.findIndex((own, index) => y < (own + (levels[index + 1] ?? Infinity)) / 2);
      return levels.length ? below : Math.floor(y / (10 * this.staffSpace));
    };
    return labels
      .map((label) => ({ label, place: placeOf(label.box) }))
      .map(({ label, place: [x, y] }) => ({ label, x, line: line(y) }))
      .sort((a, b) => a.line - b.line || a.x - b.x || a.label.id - b.label.id)
      .map(({ label }) => label);
  }

  /**
   * The smallest box at a point of the upright page. Of boxes that are about as small, the one whose middle is nearest.
   * @param {import("./labels.js").Point} point @param {number} slack @param {(label: Label) => boolean} wanted
   * @returns {Label | undefined}
   */
  at(point, slack, wanted) {
    const [[px, py], down] = [this.upright.stored(point), slack / this.upright.stretch];
    const isHit = ({ box: [x, y, w, h] }) =>
      px >= x - slack && px <= x + w + slack && py >= y - down && py <= y + h + down;
    const hits = [...this.labels.values()].filter((label) => isHit(label) && wanted(label));
    const standing = hits.filter(({ state }) => state !== "rejected");
    const candidates = standing.length ? standing : hits;
    const area = ({ box }) => box[2] * box[3];
    const distance = ({ box }) => Math.hypot(...this.upright.shown(centre(box)).map((at, axis) => at - point[axis]));
    const least = Math.min(...candidates.map(area));
    return candidates.filter((label) => area(label) <= 1.5 * least).sort((a, b) => distance(a) - distance(b))[0];
  }

  #show(edit, author) {
    if (edit.kind) return void this.marked[edit.complete ? "add" : "delete"](edit.kind);
    const undecided = ["proposed", "suspected"].includes(edit.state);
    if (undecided && !edit.run) return void this.labels.delete(edit.id);
    const who = undecided ? {} : { author, time: new Date().toISOString() };
    this.labels.set(edit.id, { ...edit, ...who, revisions: [edit.key] });
    // As on the server, a note head that a decision is tied to is more than a possible miss.
    const head = !undecided && edit.state !== "rejected" && this.labels.get(edit.note_head);
    if (head?.state === "suspected") this.labels.set(head.id, { ...head, state: "proposed" });
  }

  async #fetchChanges() {
    const stored = [...this.#pending].filter(([, entry]) => entry.stored);
    const query = { since: this.cursor?.join(), blind: this.pages.blind };
    const { labels, gone, whole, marked, page, ...rest } = await ask(this.url, query);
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
    this.labels = new Map(this.#stored);
    this.marked = new Set(marked);
    for (const { edit, author } of this.#pending.values()) this.#show(edit, author);
    this.pages.onChange(this);
  }

  async #loadPicture() {
    const response = await checked(await reach(`${this.url}/image`));
    this.pictures = [await createImageBitmap(await response.blob())];
  }

  /** The picture to draw at this many screen pixels per page pixel. Shrinking by more than half would flicker. */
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

export class Pages {
  /** @type {{id: number, title: string, status: string}[]} */
  list = [];
  /** @type {Map<number, Page>} The last used last. */
  #held = new Map();

  /** @type {Page | undefined} */
  shown;
  /** @type {(page: Page) => void} */
  onChange = () => {};
  /** @type {(page: Page, label: Label) => void} */
  onDispute = () => {};
  /** @type {(page: Page, reason: string) => void} */
  onGone = () => {};

  /**
   * @param {import("./outbox.js").Outbox} outbox @param {() => string} author
   * @param {string | undefined} blind The name of a blind reviewer.
   */
  constructor(outbox, author, blind) {
    this.base = outbox.base;
    this.outbox = outbox;
    this.author = author;
    this.blind = blind;
  }

  /** A page that may not be loaded yet. @param {number} id */
  get(id) {
    let page = this.#held.get(id);
    if (!page) {
      page = new Page(this, id);
      for (const message of this.outbox.messages.filter((each) => each.page === id && this.#isOurs(each))) {
        message.edits.forEach((edit) => page.stage(edit, message.author));
      }
    }
    this.#held.delete(id);
    this.#held.set(id, page);
    const spare = [...this.#held.values()].filter((each) => each !== this.shown);
    if (spare.length > PAGES_KEPT) this.#held.delete(spare[0].id);
    return page;
  }

  /** @param {number} id */
  held(id) {
    return this.#held.get(id);
  }

  /** @param {number} id */
  loadAhead(id) {
    this.get(id)
      .load()
      .catch(() => {});
  }

  /** The server no longer has this page under review. @param {Page} page @param {string} reason */
  forget(page, reason) {
    this.#held.delete(page.id);
    this.list = this.list.filter(({ id }) => id !== page.id);
    this.onGone(page, reason);
  }

  async refreshList() {
    this.list = await ask(`${this.base}/pages`);
  }

  /** @param {number} id @param {1 | -1} direction */
  neighbour(id, direction) {
    return direction > 0 ? this.list.find((page) => page.id > id) : this.list.findLast((page) => page.id < id);
  }

  /** @param {import("./outbox.js").Message[]} messages */
  acknowledge(messages) {
    for (const { page, edits } of messages) this.#held.get(page)?.acknowledge(edits);
  }

  #isOurs({ author, blind }) {
    return (blind ? author : undefined) === this.blind;
  }
}
