/** What comes next: in reading order on a page, or the most doubtful first across all pages. */

import { CLASSES, NOTE_HEAD, UNDECIDED, VERIFIED } from "./labels.js";
import { ask } from "./server.js";

const STATES = [...UNDECIDED, ...VERIFIED, "rejected", "unsure", "disputed"];
const PAGES_AHEAD = 3;

export class Queue {
  order = "reading";
  /** "accidentals", "all" or a class. */
  classes = "accidentals";
  /** "all", "undecided" or a state. */
  states = "all";
  /** @type {{page: number, symbol: number}[]} The doubtful places so far, in the order in which they were shown. */
  #places = [];
  #position = -1;
  #known = new Set();

  /** @param {import("./pages.js").Pages} pages */
  constructor(pages) {
    this.pages = pages;
  }

  get labelsWanted() {
    return { all: CLASSES, accidentals: CLASSES.filter((name) => name !== NOTE_HEAD) }[this.classes] ?? [this.classes];
  }

  get statesWanted() {
    const all = this.order === "doubt" ? [...UNDECIDED, "disputed"] : STATES;
    return { all, undecided: UNDECIDED }[this.states] ?? [this.states];
  }

  /** @param {Partial<Queue>} settings */
  set(settings) {
    Object.assign(this, settings);
    this.#places = [];
    this.#position = -1;
    this.#known = new Set();
  }

  /** @returns {(label: import("./labels.js").Label) => boolean} */
  filter() {
    const [labels, states] = [this.labelsWanted, this.statesWanted];
    return ({ label, state }) => labels.includes(label) && states.includes(state);
  }

  /**
   * @param {import("./pages.js").Page} page @param {number | null} id The selected symbol.
   * @param {1 | -1} direction @param {boolean} undecided Pass over what has been decided.
   * @returns {{page: number, symbol: number} | undefined | Promise} A promise only where the server must be asked.
   */
  next(page, id, direction, undecided = false) {
    if (this.order === "doubt")
      return direction > 0 ? this.#nextDoubtful() : this.#places[(this.#position = Math.max(0, this.#position - 1))];
    const wanted = this.filter();
    const labels = page.inReadingOrder([...page.labels.values()].filter((label) => label.id === id || wanted(label)));
    const position = labels.findIndex((label) => label.id === id);
    const open = ({ state }) => [...UNDECIDED, "disputed"].includes(state);
    const [before, after] = [labels.slice(0, Math.max(position, 0)), labels.slice(position + 1)];
    const skipping = (undecided && this.states === "all") || position < 0;
    const label = skipping
      ? (after.find(open) ?? before.find(open) ?? (position < 0 ? after[0] : undefined))
      : direction > 0
        ? after[0]
        : before.at(-1);
    return label && { page: page.id, symbol: label.id };
  }

  async #nextDoubtful() {
    const [wanted, places] = [this.filter(), this.#places];
    while (this.#position + 1 < places.length || (await this.#extend(places))) {
      const place = places[this.#position + 1];
      const page = await this.pages.get(place.page).load();
      const label = page.labels.get(place.symbol);
      if (!label || !(place.shown || wanted(label))) {
        places.splice(this.#position + 1, 1);
        continue;
      }
      this.#position += 1;
      const ahead = new Set(places.slice(this.#position, this.#position + 4 * PAGES_AHEAD).map((each) => each.page));
      for (const id of [...ahead].slice(1, 1 + PAGES_AHEAD))
        this.pages
          .get(id)
          .load()
          .catch(() => {});
      return Object.assign(place, { shown: true });
    }
  }

  async #extend(places) {
    const known = this.#known;
    // The main review's states must not choose what a blind reviewer sees.
    const query = {
      labels: this.labelsWanted,
      states: this.pages.blind ? STATES : this.statesWanted,
      limit: known.size + 200,
    };
    const fresh = (await ask(`${this.pages.base}/queue`, query)).filter(
      ({ page, symbol }) => !known.has(`${page}/${symbol}`),
    );
    for (const place of fresh) known.add(`${place.page}/${place.symbol}`);
    places.push(...fresh);
    return fresh.length;
  }
}
