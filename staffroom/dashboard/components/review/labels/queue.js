/** What comes next: in reading order on a page, or the most doubtful first across all pages. */

import { DoubtfulPlaces } from "./doubtful.js";
import { ALL } from "./vocabulary.js";

/** @import { Label } from "./labels.js" */
/** @import { Page } from "./page.js" */
/** @import { Pages } from "./pages.js" */
/** @import { Vocabulary } from "./vocabulary.js" */

/**
 * @typedef {{page: number, symbol: number}} Place A label, by the id of its page and its own.
 *
 * @typedef {object} Filters The three menus above the page.
 * @property {string} order "reading" or "doubt".
 * @property {string} classes "all", a kind or a class.
 * @property {string} states "all", "undecided" or a state.
 */

/** The filters with which a review starts. @param {Vocabulary} vocabulary @returns {Filters} */
export const defaultFilters = ({ isPlain, mainKind }) => ({
  order: "reading",
  classes: isPlain ? mainKind : ALL,
  states: "all",
});

/** Says which labels fit the user's filters, and which of them to go to next. New filters make a new queue. */
export class Queue {
  /** The states in which a label still needs a decision. */
  #unchecked;

  /** @param {Pages} pages @param {Filters} filters */
  constructor(pages, { order, classes, states }) {
    const { vocabulary, states: groups } = pages;
    this.order = order;
    this.classes = classes;
    this.states = states;
    this.#unchecked = groups.all.filter((state) => !groups.checked.includes(state));

    /** The names of the classes at which the queue stops. */
    this.labelsWanted = new Set(vocabulary.namesIn(classes));

    /** The states at which the queue stops. */
    this.statesWanted = [states];
    if (states === "all") this.statesWanted = order === "doubt" ? this.#unchecked : groups.all;
    else if (states === "undecided") this.statesWanted = groups.undecided;

    this.doubtful = new DoubtfulPlaces(pages, this);
  }

  /** Whether the queue stops at a label. @param {Label | undefined} label */
  wants = (label) => this.labelsWanted.has(label?.label) && this.statesWanted.includes(label.state);

  /** Whether a label stands out on the page. A possible miss that does not is not drawn at all. @param {Label} label */
  highlights = (label) => this.labelsWanted.has(label.label) && (this.states === "all" || this.wants(label));

  /**
   * The next box in reading order. Without a selection, it is the first that needs a decision.
   * @param {Page} page @param {number | null} id The selected label.
   * @param {1 | -1} direction @param {boolean} [decided] A decision was just made, so pass over what has one.
   * @returns {Place | undefined}
   */
  nextOnPage(page, id, direction, decided = false) {
    const labels = page.inReadingOrder([...page.labels.values()].filter((each) => each.id === id || this.wants(each)));
    const position = labels.findIndex((label) => label.id === id);
    const [before, after] = [labels.slice(0, Math.max(position, 0)), labels.slice(position + 1)];
    /** @param {Label} label */
    const isUnchecked = ({ state }) => this.#unchecked.includes(state);
    let label = direction > 0 ? after[0] : before.at(-1);
    if (position < 0) label = after.find(isUnchecked) ?? after[0];
    // Going round again does not lead back to what was only just set aside.
    else if (decided && this.states === "all")
      label = after.find(isUnchecked) ?? before.find((each) => isUnchecked(each) && each.state !== "unsure");
    return label && { page: page.id, symbol: label.id };
  }
}
