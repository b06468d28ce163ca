/** The sheet view: many crops of one predicted class. Mark the wrong ones, and accept the rest at once. */

import { element } from "../../shared/elements.js";
import { CLASSES, NOTE_HEAD, SIGNS, centre, inWords } from "../labels/labels.js";
import { ask } from "../../shared/server.js";
import { Upright } from "./upright.js";

/**
 * @typedef {object} Item
 * @property {{id: number, file: string, title: string}} page
 * @property {import("../labels/labels.js").Label} label
 * @property {import("../labels/labels.js").Box} crop On the upright page.
 * @property {import("./upright.js").Posture} upright
 * @property {Partial<import("../labels/labels.js").Label>} [verdict]
 * @property {HTMLImageElement} image
 * @property {Promise<boolean>} decoded
 * @property {HTMLElement} tile
 */

const WRONG = { state: "unsure", comment: "Marked as wrong on a sheet." };
const [SMALLEST_TILE, LARGEST_TILE] = [60, 120];
/** A sheet that replaces another cannot be accepted sooner, so a second click or key meant for the last one does nothing. */
const GLANCE_MILLISECONDS = 1000;
const REJECTED = { state: "rejected" };

const nameOf = ({ page, label }) => `${page.id}/${label.id}`;

export class Sheet {
  label = "sharp";
  /** @type {Item[]} */
  items = [];
  /** The crop that keys apply to: the last one pointed at, marked or focused. */
  current = null;
  /** Proposals of this class in the workspace. */
  total = 0;
  /** Those of this class that are set aside. */
  unsure = 0;
  /** All of its crops have appeared. */
  ready = false;
  /** It is ready, and has been in sight for long enough. */
  seen = false;
  /** It could not be fetched. */
  failed = false;
  #next = null;
  #glance = 0;
  /** The marks that were made on this sheet, each with what it replaced. */
  marks = [];
  /** The marks of accepted sheets, which come back if that is undone. */
  #settled = new Map();

  /** @param {import("../review.js").Review} review */
  constructor(review) {
    this.review = review;
  }

  get marked() {
    return this.items.filter(({ verdict }) => verdict).length;
  }

  /** From the start. */
  async open(label = this.label, glance = 0) {
    this.label = label;
    this.review.rememberPlace();
    const fetching = this.review.outbox.flush().then(() => this.#fetch());
    await this.review.whileLoading(this.#show(fetching, glance));
  }

  async acceptRest() {
    const { items } = this;
    this.review.editor.commit(
      items.map(({ page, label, verdict }) => ({
        page,
        before: label,
        after: { ...label, state: "accepted", ...verdict },
      })),
    );
    for (const item of items) {
      this.#settled.set(nameOf(item), item.verdict);
      localStorage.removeItem(this.#storedAs(item));
    }
    this.total -= items.length;
    this.unsure += items.filter(({ verdict }) => verdict?.state === WRONG.state).length;
    await this.skip();
    if (this.label === NOTE_HEAD && items.some(({ verdict }) => verdict && verdict.state !== WRONG.state))
      this.review.say("If a verified accidental was tied to a note head that you took away, it is now unsure.");
  }

  async skip() {
    this.ready = this.seen = false;
    const next = await this.review.whileLoading(this.#next);
    if (!next?.items.length) return this.open(this.label, GLANCE_MILLISECONDS);
    // It was fetched ahead, so its counts are older than ours.
    await this.review.whileLoading(
      this.#show({ ...next, total: this.total, unsure: this.unsure }, GLANCE_MILLISECONDS),
    );
  }

  /** @param {object | undefined} verdict */
  judge(verdict, item = this.current) {
    if (!item) return;
    this.marks.push([item.verdict, item]);
    this.#mark(verdict, item);
  }

  unmark() {
    this.#mark(...this.marks.pop());
  }

  /** Until its sheet is accepted, a mark waits in the browser. */
  #storedAs(item) {
    return `${this.review.data.base}/mark/${this.label}/${nameOf(item)}`;
  }

  #mark(verdict, item) {
    item.verdict = verdict;
    this.#settled.delete(nameOf(item));
    if (verdict) localStorage.setItem(this.#storedAs(item), JSON.stringify(verdict));
    else localStorage.removeItem(this.#storedAs(item));
    item.tile.ariaPressed = String(Boolean(verdict));
    item.tile.dataset.verdict = !verdict
      ? ""
      : verdict.label
        ? inWords(verdict.label)
        : verdict.state === REJECTED.state
          ? "No symbol"
          : "Wrong";
  }

  reject() {
    this.judge(REJECTED);
  }

  /** @param {string} label */
  relabel(label, item = this.current) {
    const link =
      label === NOTE_HEAD
        ? { note_head: null, key_signature: false }
        : this.label === NOTE_HEAD && { note_head: "nearest" };
    this.judge(label === this.label ? undefined : { label, state: "corrected", ...link }, item);
  }

  async #fetch(after) {
    const { base } = this.review.pages;
    // The server would offer again what it has not yet been able to store.
    const waiting = new Set(
      this.review.outbox.messages.flatMap(({ page, edits }) => edits.map(({ id }) => `${page}/${id}`)),
    );
    const sheet = await ask(`${base}/sheet`, { label: this.label, after });
    const items = sheet.items.filter((item) => !waiting.has(nameOf(item)));
    for (const item of items) {
      item.image = element("img", {
        src: `${base}/pages/${item.page.id}/crop?box=${item.crop}`,
        alt: "",
        draggable: false,
      });
      item.decoded = item.image.decode().then(
        () => true,
        () => false,
      );
    }
    return { ...sheet, items };
  }

  async #show(fetching, glance) {
    clearTimeout(this.#glance);
    Object.assign(this, { items: [], current: null, marks: [], ready: false, seen: false, failed: false });
    this.review.update();
    try {
      Object.assign(this, await fetching);
    } catch (error) {
      this.failed = true;
      this.review.part(".tiles").replaceChildren();
      throw error;
    }
    this.review.part(".tiles").replaceChildren(...this.items.map((item) => this.#tile(item)));
    this.#fit();
    for (const item of this.items)
      this.#mark(JSON.parse(localStorage.getItem(this.#storedAs(item))) ?? this.#settled.get(nameOf(item)), item);
    this.review.update();
    const decoded = await Promise.all(this.items.map((item) => item.decoded));
    const last = this.items.at(-1);
    this.items.forEach((item, index) => decoded[index] || item.tile.remove());
    this.items = this.items.filter((_, index) => decoded[index]);
    this.ready = true;
    this.seen = !glance;
    this.#glance = setTimeout(() => {
      this.seen = this.ready;
      this.review.update();
    }, glance);
    this.#next = last ? this.#fetch([last.page.id, last.label.id]).catch(() => null) : Promise.resolve(null);
  }

  /** One key accepts the whole sheet, so all of it should be in sight. */
  #fit() {
    const tiles = this.review.part(".tiles");
    const height = innerHeight - tiles.getBoundingClientRect().top - 24;
    const heightWith = (columns) => (Math.ceil(this.items.length / columns) * tiles.clientWidth * 5) / 6 / columns;
    let columns = Math.max(1, Math.floor(tiles.clientWidth / LARGEST_TILE));
    while (heightWith(columns) > height && tiles.clientWidth / columns > SMALLEST_TILE) columns += 1;
    tiles.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
  }

  #tile(item) {
    const { review } = this;
    const [left, top, width, height] = item.crop;
    const upright = new Upright(item.upright);
    const [x, y] = upright.shown(centre(item.label.box));
    const [across, down] = [item.label.box[2], item.label.box[3] * upright.stretch];
    const outline = element("span.outline");
    outline.style.rotate = `${-upright.turn}deg`;
    const shares = {
      left: (x - across / 2 - left) / width,
      top: (y - down / 2 - top) / height,
      width: across / width,
      height: down / height,
    };
    for (const [side, share] of Object.entries(shares)) outline.style[side] = `${100 * share}%`;
    outline.style.outlineColor = review.data.colours[this.label];
    const fix = (text, title, action) =>
      element(
        "button",
        {
          title,
          tabIndex: -1,
          onclick: (event) => {
            event.stopPropagation();
            review.run(action);
          },
        },
        text,
      );
    const others = CLASSES.filter((name) => name !== this.label).map((name) =>
      fix(SIGNS[name], inWords(name), () => this.relabel(name, item)),
    );
    const fixes = element(
      "span",
      { className: "fixes" },
      ...others,
      fix("∅", "No symbol", () => this.judge(REJECTED, item)),
    );
    const key = item.label.key_signature
      ? [element("span", { className: "in-key", title: "In a key signature" }, "key")]
      : [];
    const toggle = () => review.run(() => this.judge(item.verdict ? undefined : WRONG, item));
    const point = () => (this.current = item);
    const properties = {
      className: "tile",
      role: "button",
      tabIndex: 0,
      title: item.page.title,
      ariaLabel: `${inWords(this.label)} on ${item.page.title}`,
      onclick: toggle,
      onpointerenter: point,
      onfocus: point,
    };
    item.tile = element(
      "div",
      { ...properties, onkeydown: (event) => event.key === " " && (event.preventDefault(), toggle()) },
      item.image,
      outline,
      ...key,
      fixes,
    );
    item.tile.ondblclick = () => review.run(() => review.showPage(item.page.id, item.label.id));
    return item.tile;
  }
}
