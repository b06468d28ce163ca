/** The most doubtful boxes of the whole workspace, one after another. */

import { GONE, ask } from "../../shared/server.js";

/** @import { Label } from "./labels.js" */
/** @import { Pages } from "./pages.js" */
/** @import { Place, Queue } from "./queue.js" */

// These are judgements, which trade the wait for the next box against needless requests.
const PAGES_LOADED_AHEAD = 3;
const PLACES_LOOKED_AHEAD = 12;
const PLACES_FETCHED_AT_ONCE = 200;

/** @param {Place} place */
const nameOf = ({ page, symbol }) => `${page}/${symbol}`;

/**
 * Walks through the boxes that fit a queue's filters in the order of the server's doubt, and remembers the way back.
 */
export class DoubtfulPlaces {
  /** @type {(Place & {shown?: boolean})[]} In the server's order. Those that were shown stay, for the way back. */
  #places = [];
  #position = -1;
  /** @type {Set<string>} The names of the places that have been lined up in this round through the queue. */
  #known = new Set();

  /** @param {Pages} pages @param {Queue} queue */
  constructor(pages, queue) {
    this.pages = pages;
    this.queue = queue;
  }

  /**
   * The place after or before the selected one. If the user has strayed from the queue, it is where they left it.
   * @param {Place} selected @param {1 | -1} direction
   * @param {boolean} decided A decision was just made, so pass over what has one.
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
      // Stepping back and forth also stops at what was shown before and has been decided since.
      const retraced = label && place.shown && !decided && (at >= 0 || direction < 0);
      if (!retraced && !this.queue.wants(label)) continue;
      this.#position = index;
      this.#loadAhead();
      return Object.assign(place, { shown: true });
    }
  }

  /** At the end of the queue, line up again whatever is still open. Returns how many places that is. */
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

  /** Line up more places from the server. Returns how many were new. */
  async #extend() {
    const fresh = (await this.#fetch()).filter((place) => !this.#known.has(nameOf(place)));
    for (const place of fresh) this.#known.add(nameOf(place));
    this.#places.push(...fresh);
    return fresh.length;
  }

  /** @returns {Promise<Place[]>} */
  #fetch() {
    // The main review's states must not choose what a blind reviewer sees.
    const states = this.pages.blind ? this.pages.states.all : this.queue.statesWanted;
    const limit = this.#known.size + PLACES_FETCHED_AT_ONCE;
    return ask(`${this.pages.base}/queue`, { classes: this.queue.classes, states, limit });
  }

  /**
   * A page's labels. A removed page has none.
   * @param {number} id @param {"load" | "sync"} how Whether its picture is needed, or its latest changes.
   * @returns {Promise<Map<number, Label>>}
   */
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
    const ahead = this.#places.slice(this.#position, this.#position + PLACES_LOOKED_AHEAD).map(({ page }) => page);
    for (const id of [...new Set(ahead)].slice(1, 1 + PAGES_LOADED_AHEAD)) this.pages.loadAhead(id);
  }
}
