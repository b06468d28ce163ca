/** The controls that offer classes: buttons and menus for a few, and a search box for many. */

import { element } from "../../shared/elements.js";
import { pick } from "../dialogs/picker.js";
import { asTitle } from "../labels/labels.js";
import { ALL } from "../labels/vocabulary.js";
import { helpTable } from "./keys.js";

/** @import { Choice } from "../dialogs/picker.js" */
/** @import { Review } from "../review.js" */

/** How many classes count as recent. With the button that searches, theirs fill the three rows of six classes. */
const RECENT = 5;

/** Offers the workspace's classes, and remembers which of them this browser has used last. */
export class ClassControls {
  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.vocabulary = review.vocabulary;
    this.storedAs = `${review.data.base}/recent classes`;
  }

  /** The names of the classes that were used last, the latest first. @returns {string[]} */
  get recent() {
    /** @type {string[]} */
    const stored = JSON.parse(localStorage.getItem(this.storedAs)) ?? [];
    return [...new Set(stored.map((name) => this.vocabulary.nameNow(name)))].filter(Boolean);
  }

  /** The classes that get a button: all of a few, or else the recent ones. They keep their order, and so their places. */
  get atHand() {
    const { classes, names, isLarge } = this.vocabulary;
    const offered = [...new Set([...this.recent, ...names])].slice(0, isLarge ? RECENT : Infinity);
    return classes.filter(({ name }) => offered.includes(name));
  }

  /** Note that the user has chosen a class. Anything else, such as a kind, is passed over. @param {string} name */
  noteUse(name) {
    if (this.vocabulary.isPlain || !this.vocabulary.names.includes(name)) return;
    const isNew = !this.recent.includes(name);
    try {
      localStorage.setItem(this.storedAs, JSON.stringify([...new Set([name, ...this.recent])].slice(0, RECENT)));
    } catch {
      // A full storage must not stop the decision that this is part of.
    }
    if (isNew) this.#buildButtons();
  }

  /** Fill in all that depends on the vocabulary. */
  build() {
    const { review, vocabulary } = this;
    const { names, isLarge } = vocabulary;
    /** @param {string[]} choices */
    const options = (choices) => choices.map((choice) => new Option(vocabulary.titleOf(choice), choice));
    review.part("select.classes").replaceChildren(...options(isLarge ? [] : [...this.#groups(), ...names]));
    review.part(".sheet-class").replaceChildren(...options(isLarge ? [] : names));
    review.part(".help table").replaceChildren(...helpTable(vocabulary));
    review.root.classList.toggle("many-classes", isLarge);
    this.#buildButtons();
  }

  /** Ask for a class by its name. @param {string} title @param {(name: string) => void} onChoice */
  askForClass(title, onChoice) {
    pick(this.review, title, this.#choices(), onChoice);
  }

  /** Ask for the class of a sheet. Those with proposals come first. @param {(name: string) => void} onChoice */
  askForSheet(onChoice) {
    const proposed = new Map(Object.entries(this.review.sheet.proposed));
    const choices = this.#choices()
      .map((choice) => ({ ...choice, note: `${proposed.get(choice.name) ?? "none"} proposed` }))
      .sort((a, b) => Number(proposed.has(b.name)) - Number(proposed.has(a.name)));
    pick(this.review, "Show a sheet of", choices, onChoice);
  }

  /** Ask for a class, a kind or "all". @param {string} title @param {(name: string) => void} onChoice */
  askForFilter(title, onChoice) {
    const groups = this.#groups().map((name) => ({ name, title: this.vocabulary.titleOf(name) }));
    pick(this.review, title, [...groups, ...this.#choices()], onChoice);
  }

  /** What a filter offers beside single classes. A kind with one class would only repeat that class's own entry. */
  #groups() {
    const { vocabulary } = this;
    const isDefault = (/** @type {string} */ kind) => vocabulary.isPlain && kind === vocabulary.mainKind;
    return [...vocabulary.kinds.filter((kind) => isDefault(kind) || vocabulary.namesIn(kind).length > 1), ALL];
  }

  /** @returns {Choice[]} */
  #choices() {
    const { recent, vocabulary } = this;
    return [...new Set([...recent, ...vocabulary.names])].map((name) => ({
      name,
      title: asTitle(name),
      sign: vocabulary.get(name),
      tag: vocabulary.tagOf(name).tag,
      note: recent.includes(name) ? "recent" : "",
    }));
  }

  #buildButtons() {
    const buttons = this.atHand.map(({ name, key, colour }) => {
      const button = element(
        "button",
        { ariaPressed: "false", title: asTitle(name) },
        element("span.title", {}, asTitle(this.vocabulary.tagOf(name).short)),
        key && element("kbd", {}, key.toUpperCase()),
      );
      button.style.setProperty("--colour", colour);
      Object.assign(button.dataset, { action: "relabel", value: name });
      return button;
    });
    const search = element("button", {}, "Other class…", element("kbd", {}, "/"));
    search.dataset.action = "chooseClass";
    this.review.part(".class-buttons").replaceChildren(...buttons, ...(this.vocabulary.isLarge ? [search] : []));
  }
}
