/** The classes of signs. The browser knows only those that the server sends: see core/music/vocabulary.py. */

/** @import { Label } from "./labels.js" */

/**
 * @typedef {object} SignClass
 * @property {string} name
 * @property {string} kind The group of classes with which it is marked complete.
 * @property {string} colour
 * @property {string} key The key that chooses it.
 * @property {string} glyph What is written beside its boxes.
 * @property {string | null} links_to The class to which its signs may be tied.
 */

/** Answers every question that the review has about a class: its look, its key, its kind and its links. */
export class Vocabulary {
  #byName;
  #headNames;

  /** @param {SignClass[]} classes */
  constructor(classes) {
    /** In the order of their keys, which is also that of the buttons and menus. */
    this.classes = classes.toSorted((a, b) => Number(!a.key) - Number(!b.key) || a.key.localeCompare(b.key));
    this.names = this.classes.map(({ name }) => name);
    this.kinds = [...new Set(this.classes.map(({ kind }) => kind))];
    /** The class that a sheet and a drawn box start with. */
    this.firstName = this.names[0];
    /** The kind that the review goes through at first, and that C completes. */
    this.mainKind = this.kinds[0];
    this.#byName = new Map(classes.map((sign) => [sign.name, sign]));
    this.#headNames = new Set(classes.map(({ links_to }) => links_to));
    /** The class that others are tied to, if there is one. */
    this.headName = this.names.find((name) => this.isHeadClass(name));
  }

  /** The class of that name. @param {string} name */
  get(name) {
    return this.#byName.get(name);
  }

  /** The name of the class that a key chooses, if any. @param {string} key */
  nameForKey(key) {
    return this.classes.find((sign) => sign.key === key)?.name;
  }

  /** The names of a kind's classes. @param {string} kind */
  namesOfKind(kind) {
    return this.names.filter((name) => this.get(name).kind === kind);
  }

  /** The kind of a label's class. @param {Label} label */
  kindOf({ label }) {
    return this.get(label)?.kind;
  }

  /** Whether signs of this class can be tied to a note head, or stand in a key signature. @param {string} name */
  canLink(name) {
    return Boolean(this.get(name)?.links_to);
  }

  /** Whether other signs can be tied to those of this class. @param {string} name */
  isHeadClass(name) {
    return this.#headNames.has(name);
  }

  /** Whether a sign can be tied to this label: a note head that was not rejected. @param {Label | undefined} label */
  isHead(label) {
    return Boolean(label) && this.isHeadClass(label.label) && label.state !== "rejected";
  }

  /**
   * What becomes of a label's link when it changes its class. Nothing, if both classes can have one.
   * @param {string} from @param {string} to @returns {Partial<Label>}
   */
  linkAfterRelabelling(from, to) {
    if (!this.canLink(to)) return { note_head: null, key_signature: false };
    return this.canLink(from) ? {} : { note_head: "nearest" };
  }
}
