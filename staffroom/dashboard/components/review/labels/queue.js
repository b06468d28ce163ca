/** What comes next: in reading order on a page, or the most doubtful first across all pages. */

import { DoubtfulPlaces } from "./doubtful.js";
import { CLASSES, NOTE_HEAD, STATES, UNDECIDED } from "./labels.js";

/**
 * @typedef {import("./labels.js").Label} Label
 * @typedef {{page: number, symbol: number}} Place
 * @typedef {object} Filters
 * @property {string} order "reading" or "doubt".
 * @property {string} classes "accidentals", "all" or a class.
 * @property {string} states "all", "undecided" or a state.
 */

/** @type {Filters} */
export const DEFAULT_FILTERS = { order: "reading", classes: "accidentals", states: "all" };
const AWAITING_A_DECISION = [...UNDECIDED, "disputed", "unsure"];

export class Queue {
  /** @param {import("./pages.js").Pages} pages @param {Filters} filters */
  constructor(pages, { order, classes, states }) {
    this.order = order;
    this.classes = classes;
    this.states = states;
    const classGroups = { all: CLASSES, accidentals: CLASSES.filter((name) => name !== NOTE_HEAD) };
    const stateGroups = { all: order === "doubt" ? AWAITING_A_DECISION : STATES, undecided: UNDECIDED };
    /** @type {string[]} */
    this.labelsWanted = classGroups[classes] ?? [classes];
    /** @type {string[]} */
    this.statesWanted = stateGroups[states] ?? [states];
    this.doubtful = new DoubtfulPlaces(pages, this);
  }

  /** Whether the queue stops at a label. @param {Label | undefined} label */
  wants = (label) => this.labelsWanted.includes(label?.label) && this.statesWanted.includes(label.state);

  /** Whether a label stands out on the page. A possible miss that does not is not drawn at all. @param {Label} label */
  highlights = (label) => this.labelsWanted.includes(label.label) && (this.states === "all" || this.wants(label));

  /**
   * The next box in reading order.
   * @param {import("./pages.js").Page} page @param {number | null} id The selected symbol.
   * @param {1 | -1} direction @param {boolean} [decided] After a decision, pass over what has one.
   * @returns {Place | undefined}
   */
  nextOnPage(page, id, direction, decided = false) {
    const labels = page.inReadingOrder([...page.labels.values()].filter((each) => each.id === id || this.wants(each)));
    const position = labels.findIndex((label) => label.id === id);
    const [before, after] = [labels.slice(0, Math.max(position, 0)), labels.slice(position + 1)];
    const isOpen = ({ state }) => AWAITING_A_DECISION.includes(state);
    let label = direction > 0 ? after[0] : before.at(-1);
    if (position < 0) label = after.find(isOpen) ?? after[0];
    // Going round again does not lead back to what was only just set aside.
    else if (decided && this.states === "all")
      label = after.find(isOpen) ?? before.find((each) => isOpen(each) && each.state !== "unsure");
    return label && { page: page.id, symbol: label.id };
  }
}
