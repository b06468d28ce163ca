/** The classes of signs. The browser knows only those that the server sends: see core/music/vocabulary.py. */

import { asTitle, counted, inWords } from "./labels.js";
import { tagsOf } from "./tags.js";

/** @import { Label } from "./labels.js" */
/** @import { Tag } from "./tags.js" */

/**
 * @typedef {object} SignClass
 * @property {string} name
 * @property {string} kind The group of classes with which it is marked complete.
 * @property {string} colour
 * @property {string} key The key that chooses it.
 * @property {string} glyph What is written beside its boxes.
 * @property {string | null} [links_to] The class to which its signs may be tied.
 * @property {string[]} [former_names] What it, or a class that was merged into it, was called before.
 * @property {boolean} [retired] It can no longer be chosen.
 *
 * @typedef {{classes: SignClass[], revision: number}} Classes The revision grows with each change.
 */

/** The filter that lets every class through. No class can have this name. */
export const ALL = "all";
/** With more classes than this, one is chosen by searching, and no longer from buttons and menus. A judgement. */
const FEW_CLASSES = 8;

/**
 * Answers every question that the review has about a class: its look, its key, its kind and its links.
 *
 * All parts of a review share one, which `update` keeps in step with the workspace.
 */
export class Vocabulary {
  /** @type {SignClass[]} Those in use, in the order of their keys, which is also that of the buttons and menus. */
  classes;
  /** @type {string[]} */
  names;
  /** @type {string[]} */
  kinds;
  /** The kind that the review of accidentals goes through at first. */
  mainKind = "";
  /** The class that a sheet and a drawn box start with. */
  firstName = "";
  /** @type {string | undefined} The class that others are tied to, if there is one. */
  headName;
  /** There is nothing but note heads and what is tied to them, so the review needs few controls. */
  isPlain = true;
  /** There are too many classes for a menu. */
  isLarge = false;
  revision = 0;
  /** @type {Map<string, SignClass>} By present and former names, with the retired ones. */
  #byName;
  /** @type {Set<string>} */
  #headNames;
  /** @type {Map<string, Tag>} */
  #tags;

  /** @param {Classes} classes */
  constructor(classes) {
    this.update(classes);
  }

  /** Take over the workspace's classes as they are now. @param {Classes} classes */
  update({ classes, revision }) {
    this.revision = revision;
    this.#byName = new Map();
    for (const sign of classes) for (const name of sign.former_names ?? []) this.#byName.set(name, sign);
    for (const sign of classes) this.#byName.set(sign.name, sign);
    this.#tags = tagsOf(classes);
    this.#headNames = new Set(classes.map(({ links_to }) => links_to));
    this.classes = classes
      .filter(({ retired }) => !retired)
      .sort((a, b) => Number(!a.key) - Number(!b.key) || a.key.localeCompare(b.key));
    this.names = this.classes.map(({ name }) => name);
    const first = this.classes.find(({ links_to }) => links_to) ?? this.classes[0];
    this.firstName = first.name;
    this.mainKind = first.kind;
    this.kinds = [...new Set([first, ...this.classes].map(({ kind }) => kind))];
    this.headName = this.names.find((name) => this.isHeadClass(name));
    this.isPlain = !this.names.some((name) => this.standsAlone(name));
    this.isLarge = this.names.length > FEW_CLASSES;
  }

  /**
   * The class that has or once had this name. One that the browser has yet to hear of is grey until it does.
   * @param {string} name @returns {SignClass}
   */
  get(name) {
    return this.#byName.get(name) ?? { name, kind: name, colour: "#8a8f98", key: "", glyph: "?", retired: true };
  }

  /** What is written beside a class's boxes. @param {string} name @returns {Tag} */
  tagOf(name) {
    return this.#tags.get(this.get(name).name) ?? { tag: "?", short: name };
  }

  /** What a class is called now. Nothing if it is retired or unknown. @param {string} name */
  nameNow(name) {
    const sign = this.get(name);
    return sign.retired ? undefined : sign.name;
  }

  /** What a filter's "all", kind or class is called now. Nothing if it is no longer in use. @param {string} choice */
  choiceNow(choice) {
    return choice === ALL || this.kinds.includes(choice) ? choice : this.nameNow(choice);
  }

  /** The names of the classes that "all", a kind or a class stands for. @param {string} choice */
  namesIn(choice) {
    return this.classes.filter(({ name, kind }) => [ALL, name, kind].includes(choice)).map(({ name }) => name);
  }

  /** Every name that the classes of a kind have or had. @param {string} kind */
  everyNameIn(kind) {
    return this.namesIn(kind).flatMap((name) => [name, ...(this.get(name).former_names ?? [])]);
  }

  /** The name of the class that a key chooses, if any. @param {string} key */
  nameForKey(key) {
    return this.classes.find((sign) => sign.key === key)?.name;
  }

  /** The kind of a label's class. @param {Label} label */
  kindOf({ label }) {
    return this.get(label).kind;
  }

  /** Whether the class is a kind of its own, as all are but the note head and the accidentals. @param {string} name */
  standsAlone(name) {
    const sign = this.#byName.get(name);
    return Boolean(sign) && sign.kind === sign.name;
  }

  /**
   * A kind or class as menus show it. The user's own names may be of any language, so they get no plural.
   * @param {string} choice
   */
  titleOf(choice) {
    if (choice === ALL) return "All symbols";
    return this.kinds.includes(choice) ? asTitle(choice) : `${asTitle(choice)}s`;
  }

  /** The boxes of "all", a kind or a class, as a plural: "sharps" or "brevis boxes". @param {string} choice */
  pluralOf(choice) {
    if (choice === ALL) return "symbols";
    if (this.standsAlone(choice)) return `${inWords(choice)} boxes`;
    return this.kinds.includes(choice) ? inWords(choice) : `${inWords(choice)}s`;
  }

  /**
   * So many boxes of a kind or class in words, such as "2 unchecked accidentals".
   * @param {number} number @param {string} adjective @param {string} choice
   */
  counted(number, adjective, choice) {
    const singular = this.pluralOf(choice).replace(this.standsAlone(choice) ? /es$/ : /s$/, "");
    return counted(number, `${adjective} ${singular}`);
  }

  /** Whether signs of this class can be tied to a note head, or stand in a key signature. @param {string} name */
  canLink(name) {
    return Boolean(this.get(name).links_to);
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
