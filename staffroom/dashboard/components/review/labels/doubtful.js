/** The most doubtful boxes of the whole workspace, one after another. */

import { STATES } from "./labels.js";
import { GONE, ask } from "../../shared/server.js";

/** @typedef {import("./queue.js").Place} Place */

const PAGES_AHEAD = 3;
const PLACES_FETCHED = 200;

/** @param {Place} place */
const nameOf = ({ page, symbol }) => `${page}/${symbol}`;

export class DoubtfulPlaces {
  /** @type {(Place & {shown?: boolean})[]} The server's order, in which what was shown stays for the way back. */
  #places = [];
  #position = -1;
  /** The names of the places that this round through the queue has had. */
  #known = new Set();

  /** @param {import("./pages.js").Pages} pages @param {import("./queue.js").Queue} queue */
  constructor(pages, queue) {
    this.pages = pages;
    this.queue = queue;
  }

  /**
   * The place after or before the selected one. If the selection has left the queue, the place where it left comes first.
   * @param {Place} selected @param {1 | -1} direction @param {boolean} decided Pass over what has a decision.
   * @returns {Promise<Place | undefined>}
   */
  async next(selected, direction, decided) {
    // An undo or a click may have led back to an earlier place.
    const at = this.#places.findLastIndex((place) => place.shown && nameOf(place) === nameOf(selected));
    if (at >= 0) this.#position = at;
    const last = direction < 0 ? this.#places.length - 1 : Infinity;
    let index = Math.min(last, at >= 0 ? at + direction : Math.max(this.#position, 0));
    for (; index >= 0 && (index < this.#places.length || (await this.#extend())); index += direction) {
      const place = this.#places[index];
      if (direction < 0 && !place.shown) continue;
      const label = (await this.#labelsOf(place.page, "load")).get(place.symbol);
      const retraced = label && place.shown && !decided && (at >= 0 || direction < 0);
      if (!retraced && !this.queue.wants(label)) continue;
      this.#position = index;
      this.#loadAhead();
      return Object.assign(place, { shown: true });
    }
  }

  /** At the end: line up again whatever is still open, and count it. */
  async startNextRound() {
    const places = await this.#fetch();
    const open = new Set();
    // The server's answer knows neither the edits on their way nor a blind review.
    for (const [page, onPage] of Map.groupBy(places, (place) => place.page)) {
      const labels = await this.#labelsOf(page, "sync");
      for (const place of onPage) if (this.queue.wants(labels.get(place.symbol))) open.add(place);
    }
    this.#position = this.#places.length;
    this.#known = new Set(places.map(nameOf));
    this.#places.push(...places.filter((place) => open.has(place)));
    return open.size;
  }

  async #extend() {
    const fresh = (await this.#fetch()).filter((place) => !this.#known.has(nameOf(place)));
    for (const place of fresh) this.#known.add(nameOf(place));
    this.#places.push(...fresh);
    return fresh.length;
  }

  /** @returns {Promise<Place[]>} */
  #fetch() {
    // The main review's states must not choose what a blind reviewer sees.
    const states = this.pages.blind ? STATES : this.queue.statesWanted;
    const limit = this.#known.size + PLACES_FETCHED;
    return ask(`${this.pages.base}/queue`, { labels: this.queue.labelsWanted, states, limit });
  }

  /** A removed page has none. @param {number} id @param {"load" | "sync"} how With its picture, or up to date. */
  async #labelsOf(id, how) {
    const page = this.pages.get(id);
    try {
      await page[how]();
    } catch (error) {
      if (error.status === GONE) return new Map();
      throw error;
    }
    return page.labels;
  }

  #loadAhead() {
    const ahead = this.#places.slice(this.#position, this.#position + 4 * PAGES_AHEAD).map(({ page }) => page);
    for (const id of [...new Set(ahead)].slice(1, 1 + PAGES_AHEAD)) this.pages.loadAhead(id);
  }
}
