/** The sheet view: many crops of one predicted class. Mark the wrong ones, and accept the rest at once. */

import { element } from "../../shared/elements.js";
import { ask } from "../../shared/server.js";
import { rememberPlace } from "../controls/address.js";
import { asTitle, inWords } from "../labels/labels.js";
import { fitTiles, tileOf } from "./tiles.js";

/** @import { Box, Label } from "../labels/labels.js" */
/** @import { Posture } from "../labels/upright.js" */
/** @import { Review } from "../review.js" */

/**
 * @typedef {Partial<Label>} Verdict What is to change in a crop's label, instead of its being accepted.
 *
 * @typedef {object} Item One crop of a sheet.
 * @property {{id: number, file: string, title: string}} page
 * @property {Label} label
 * @property {Box} crop On the upright page.
 * @property {Posture} upright
 * @property {Verdict} [verdict]
 * @property {HTMLImageElement} image
 * @property {Promise<boolean>} decoded Whether the image could be loaded.
 * @property {HTMLElement} tile
 *
 * @typedef {{items: Item[], total: number, unsure: number, proposed: Record<string, number>}} Crops A sheet as the server sends it.
 */

const WRONG = { state: "unsure", comment: "Marked as wrong on a sheet." };
const REJECTED = { state: "rejected" };
/**
 * A sheet that replaces another cannot be accepted sooner, so a second click or key meant for the last one does
 * nothing. A judgement.
 */
const GLANCE_MILLISECONDS = 1000;

/** @param {Item} item */
const nameOf = ({ page, label }) => `${page.id}/${label.id}`;

/** @param {Verdict} verdict */
function verdictInWords({ label, state }) {
  if (label) return asTitle(label);
  return state === REJECTED.state ? "No symbol" : "Wrong";
}

/** Shows the proposals of one class a screenful at a time, and keeps the user's marks until the sheet is accepted. */
export class Sheet {
  /** @type {Item[]} */
  items = [];
  /** @type {Item | null} The crop that keys apply to: the last one pointed at, marked or focused. */
  current = null;
  /** Proposals of this class in the workspace. */
  total = 0;
  /** Those of this class that are set aside. */
  unsure = 0;
  /** @type {Record<string, number>} The proposals of each class, when the sheet was fetched. */
  proposed = {};
  /** All of its crops have appeared. */
  ready = false;
  /** It is ready, and has been in sight for long enough. */
  seen = false;
  /** It could not be fetched. */
  failed = false;
  /** @type {Promise<Crops | null> | null} The sheet after this one, fetched ahead. */
  #next = null;
  #glance = 0;
  /** @type {[Verdict | undefined, Item][]} The marks that were made on this sheet, each as the verdict it replaced. */
  marks = [];
  /** @type {Map<string, Verdict | undefined>} The marks of accepted sheets, which come back if that is undone. */
  #settled = new Map();

  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    /** The name of the class that is shown. */
    this.label = review.vocabulary.firstName;
  }

  /** How many crops have a mark. */
  get marked() {
    return this.items.filter(({ verdict }) => verdict).length;
  }

  /** Show the first sheet of a class. It cannot be accepted for `glance` milliseconds. */
  async open(label = this.label, glance = 0) {
    this.label = this.review.part(".sheet-class").value = label;
    rememberPlace(this.review);
    const fetching = this.review.outbox.flush().then(() => this.#fetch());
    await this.review.whileLoading(this.#show(fetching, glance));
  }

  /** Go on under the class's present name, after someone has changed the classes. The marks stay. */
  async followClasses() {
    const { review, label } = this;
    const name = review.vocabulary.nameNow(label);
    this.label = review.part(".sheet-class").value = name ?? review.vocabulary.firstName;
    if (review.mode !== "sheet" || name === label) return;
    await this.open(this.label, GLANCE_MILLISECONDS);
    review.say(name ? `${asTitle(label)} is now ${inWords(name)}.` : `${asTitle(label)} has been retired.`);
  }

  /** Store the marks, accept every other crop, and go on to the next sheet. */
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
      for (const name of this.#storedAs(item)) localStorage.removeItem(name);
    }
    this.total -= items.length;
    this.unsure += items.filter(({ verdict }) => verdict?.state === WRONG.state).length;
    await this.skip();
    const tookAnyAway = items.some(({ verdict }) => verdict && verdict.state !== WRONG.state);
    if (tookAnyAway && this.review.vocabulary.isHeadClass(this.label))
      this.review.say("If a verified accidental was linked to a note head that you took away, it is now unsure.");
  }

  /** Go on to the next sheet, or after the last to the first. */
  async skip() {
    this.ready = this.seen = false;
    const next = await this.review.whileLoading(this.#next);
    if (!next?.items.length) return this.open(this.label, GLANCE_MILLISECONDS);
    // It was fetched ahead, so its counts are older than ours.
    await this.review.whileLoading(
      this.#show({ ...next, total: this.total, unsure: this.unsure }, GLANCE_MILLISECONDS),
    );
  }

  /** Mark a crop as wrong, or take any mark off it. @param {Item} item */
  toggleWrong(item) {
    this.#judge(item.verdict ? undefined : WRONG, item);
  }

  /** Mark a crop as showing no symbol. */
  reject(item = this.current) {
    this.#judge(REJECTED, item);
  }

  /** Mark a crop as being of another class. The sheet's own class takes the mark off. @param {string} label */
  relabel(label, item = this.current) {
    const link = this.review.vocabulary.linkAfterRelabelling(this.label, label);
    if (item) this.review.classes.noteUse(label);
    this.#judge(label === this.label ? undefined : { label, state: "corrected", shape: null, ...link }, item);
  }

  /** Take back the last mark. */
  unmark() {
    this.#mark(...this.marks.pop());
  }

  /** @param {Verdict | undefined} verdict @param {Item | null} item */
  #judge(verdict, item) {
    if (!this.items.includes(item)) return;
    this.marks.push([item.verdict, item]);
    this.#mark(verdict, item);
  }

  /**
   * The names under which a crop's mark may wait in localStorage until its sheet is accepted: the class's present one
   * first, and then those that it had before.
   * @param {Item} item
   */
  #storedAs(item) {
    const { name, former_names = [] } = this.review.vocabulary.get(this.label);
    return [name, ...former_names].map((each) => `${this.review.data.base}/mark/${each}/${nameOf(item)}`);
  }

  /** @param {Verdict | undefined} verdict @param {Item} item */
  #mark(verdict, item) {
    item.verdict = verdict;
    this.#settled.delete(nameOf(item));
    const names = this.#storedAs(item);
    for (const name of names) localStorage.removeItem(name);
    if (verdict) localStorage.setItem(names[0], JSON.stringify(verdict));
    item.tile.ariaPressed = String(Boolean(verdict));
    item.tile.dataset.verdict = verdict ? verdictInWords(verdict) : "";
  }

  /**
   * The crops after a page and label id, with their images on the way.
   * @param {number[]} [after] @returns {Promise<Crops>}
   */
  async #fetch(after) {
    const { base } = this.review.pages;
    // The server would offer again what it has not yet been able to store.
    const waiting = new Set(
      this.review.outbox.messages.flatMap(({ page, edits }) => edits.map(({ id }) => `${page}/${id}`)),
    );
    /** @type {Crops} */
    const sheet = await ask(`${base}/sheet`, { label: this.label, after });
    const items = sheet.items.filter((item) => !waiting.has(nameOf(item)));
    for (const item of items) {
      const src = `${base}/pages/${item.page.id}/crop?box=${item.crop}`;
      item.image = /** @type {HTMLImageElement} */ (element("img", { src, alt: "", draggable: false }));
      item.decoded = item.image.decode().then(
        () => true,
        () => false,
      );
    }
    return { ...sheet, items };
  }

  /** @param {Crops | Promise<Crops>} fetching @param {number} glance */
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
    for (const item of this.items) item.tile = tileOf(this.review, item);
    this.review.part(".tiles").replaceChildren(...this.items.map(({ tile }) => tile));
    fitTiles(this.review.part(".tiles"), this.items);
    for (const item of this.items) {
      const stored = this.#storedAs(item).map((name) => JSON.parse(localStorage.getItem(name)));
      this.#mark(stored.find(Boolean) ?? this.#settled.get(nameOf(item)), item);
    }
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
    this.#next = last
      ? this.#fetch([last.page.id, last.label.id]).catch(/** @returns {null} */ () => null)
      : Promise.resolve(null);
  }
}
