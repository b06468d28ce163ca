/** What each decision on the page view does to the selected box. */

import { ask } from "../../shared/server.js";
import { askUser } from "../dialogs/prompt.js";
import { inWords, overlap } from "../labels/labels.js";
import { isVerified, stateWhenVerified } from "../labels/progress.js";

/** @import { Box, Label } from "../labels/labels.js" */
/** @import { Review } from "../review.js" */

// The numbers here are judgements, not measurements.
/** A suggestion that overlaps a known box by more than this is that box. */
const SAME_AS_SUGGESTION = 0.4;
/** A drawn box that overlaps a possible miss by more than this confirms it. */
const SAME_AS_DRAWN = 0.3;
/**
 * In staff spaces: a wide box that is lower than the first is guessed to be a note head, and one above the second not.
 */
const HEAD_LOWER_THAN = 1.5;
const NO_HEAD_ABOVE = 1.8;
/** A staff space takes this many nudges. */
const NUDGES_PER_SPACE = 20;

/** How many ids an added label chooses from at random, so that two people never choose the same. */
const ADDED_IDS = 2 ** 48;

/** Accepts, rejects, corrects and adds the boxes of the page that is shown, each as one action of the editor. */
export class Decisions {
  /** @type {string | undefined} */
  #classToAdd;

  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.view = review.view;
    this.vocabulary = review.vocabulary;
  }

  /** The class that a drawn box gets, unless its shape says otherwise. Until one is chosen, it fits the filter. */
  get classToAdd() {
    const { vocabulary, queue, classes } = this.review;
    const chosen = vocabulary.nameNow(this.#classToAdd);
    if (chosen || vocabulary.isPlain) return chosen ?? vocabulary.firstName;
    return [...classes.recent, ...vocabulary.names].find((name) => queue.labelsWanted.has(name));
  }

  set classToAdd(name) {
    this.#classToAdd = name;
  }

  /** The shape that follows the selected note head's. */
  get nextShape() {
    const shapes = this.review.data.rules.head_shapes;
    return shapes[(shapes.indexOf(this.view.selected.shape) + 1) % shapes.length];
  }

  /**
   * Select a clicked label. For a note head without an accidental, the anchored detector is asked to suggest one.
   * @param {Label | undefined} label
   */
  pick(label) {
    const { view } = this;
    const isSecondClick = label && view.suggestion?.note_head === label.id;
    view.suggestion = null;
    view.select(label?.id ?? null);
    // Whoever goes through other classes means the note head itself.
    const seeksAccidentals = [...this.review.queue.labelsWanted].some((name) => this.vocabulary.canLink(name));
    if (!this.vocabulary.isHead(label) || isSecondClick || !seeksAccidentals) return;
    if (this.#tiedTo(label).every(({ state }) => state === "rejected"))
      this.#suggest(label).catch((error) => this.review.say(error.message));
  }

  /** Vouch for the selected box as it is, and go on. */
  accept() {
    if (this.view.selected.state === "disputed")
      return this.review.say("Two people decided differently here. Choose a version on the right, or go on with →.");
    this.#verify();
    return this.view.step(1, true);
  }

  /** Say that there is no symbol in the selected box, and go on. A suggestion is only dropped. */
  async reject() {
    const { view } = this;
    if (view.selected === view.suggestion) return view.select(Number(view.suggestion.note_head));
    const warning = this.#untyingInWords();
    if (view.selected.state !== "rejected") this.#change({ state: "rejected" });
    await view.step(1, true);
    if (warning) this.review.say(warning);
  }

  /** Ask for a comment, mark the selected box as unsure, and go on. */
  async setAside() {
    const { selected } = this.view;
    const field = { label: "Comment", value: selected.comment ?? "" };
    const comment = await askUser(this.review, "Set aside as unsure", field);
    if (comment === null) return;
    this.#change({ state: "unsure", comment }, selected);
    return this.view.step(1, true);
  }

  /** Settle the dispute about the selected box in favour of one version. @param {Label} version */
  keep(version) {
    const { page, selected } = this.view;
    const comment = version.state === "unsure" ? version.comment : undefined;
    this.review.editor.commit([
      { page, before: { ...selected, unseen: null }, after: { ...version, run: selected.run, comment } },
    ]);
  }

  /** Set the class of the selected box, or else of the next one that is drawn. @param {string} label */
  relabel(label) {
    const { selected, tool } = this.view;
    const isForNextBox = !selected || tool === "add";
    if (isForNextBox || !selected.run) this.classToAdd = label;
    this.review.classes.noteUse(label);
    if (isForNextBox) return;
    if (label === selected.label) return this.#verify();
    const warning = this.#untyingInWords();
    this.#correct({
      label,
      shape: null,
      ...this.#linkGuessedAnew(),
      ...this.vocabulary.linkAfterRelabelling(selected.label, label),
    });
    if (warning) this.review.say(warning);
  }

  /** Say whether the selected note head is black, half or whole. @param {string} shape */
  setShape(shape) {
    if (shape === this.view.selected.shape) this.#verify();
    else this.#correct({ shape });
  }

  /** Put the selected sign into a key signature, or take it out and tie it to the nearest note head. */
  toggleKey() {
    const inKey = !this.view.selected.key_signature;
    this.#correct({ key_signature: inKey, note_head: inKey ? null : "nearest" });
  }

  /** Tie the selected sign to a note head, or untie it if that is its own. @param {Label | undefined} head */
  tie(head) {
    const { selected } = this.view;
    if (!this.vocabulary.canLink(selected?.label))
      return this.review.say("Select an accidental first, then Shift+click its note head.");
    if (!head) return this.review.say("No note head is known there. Draw its box first.");
    this.#correct({ note_head: head.id === selected.note_head ? null : head.id, key_signature: false });
  }

  /**
   * Move the selected box by a small step, or with `resize` only its lower right corner. It stays on the page.
   * @param {number} across @param {number} down @param {boolean} resize
   */
  nudge(across, down, resize) {
    const { page, selected } = this.view;
    const box = page.upright.nudged(selected.box, [across, down], page.staffSpace / NUDGES_PER_SPACE, resize);
    const [x, y, width, height] = box;
    const isOnPage = x >= 0 && y >= 0 && x + width <= page.width && y + height <= page.height;
    if (isOnPage && width >= 1 && height >= 1) this.#correct({ box });
  }

  /** Give the selected label a new box. @param {Box} box */
  reshape(box) {
    this.#correct({ box, ...this.#linkGuessedAnew() });
  }

  /**
   * Add a box that the user has drawn, and select it. Its class is a guess, which one key mends.
   * @param {Box} box @param {Box} shown As it was drawn on the upright page.
   */
  add(box, shown) {
    const { view, classToAdd } = this;
    // Only note heads and accidentals can be told apart by their boxes.
    const standsAlone = this.vocabulary.standsAlone(classToAdd);
    const possibleMiss = [...view.page.labels.values()].find(
      (each) =>
        each.state === "suspected" &&
        (!standsAlone || each.label === classToAdd) &&
        overlap(each.box, box) > SAME_AS_DRAWN,
    );
    const label = view.tool === "add" || standsAlone ? classToAdd : (possibleMiss?.label ?? this.#guessClass(shown));
    const before = possibleMiss ?? { id: this.#newId(), label, box, score: 1, state: "proposed" };
    const note_head = this.vocabulary.canLink(label) ? "nearest" : null;
    const shape = label === before.label ? possibleMiss?.shape : null;
    this.#change({ label, box, state: "added", note_head, key_signature: false, shape }, before);
    view.select(before.id);
  }

  /** @param {Box} shown */
  #guessClass([, , width, height]) {
    const { headName, firstName } = this.vocabulary;
    const { staffSpace } = this.view.page;
    if (headName && height < HEAD_LOWER_THAN * staffSpace && width > height) return headName;
    return this.classToAdd === headName && height > NO_HEAD_ABOVE * staffSpace ? firstName : this.classToAdd;
  }

  /** @param {Label} head */
  async #suggest(head) {
    const { view, review } = this;
    const { page } = view;
    const found = await ask(`${page.url}/accidental`, { head: head.box });
    // A late answer must not take the selection from someone who has begun to correct the note head.
    if (view.page !== page || view.selectedId !== head.id || view.selected?.state !== head.state) return;
    if (!this.vocabulary.nameNow(found?.label))
      return review.say("No accidental was seen at this note head. Drag to draw one.");
    const known = [...page.labels.values()].find(
      ({ label, box }) => this.vocabulary.canLink(label) && overlap(box, found.box) > SAME_AS_SUGGESTION,
    );
    if (!known || known.state === "rejected")
      view.suggestion = { ...found, id: this.#newId(), state: "suspected", note_head: head.id };
    view.select(view.suggestion?.id ?? known.id);
    review.update();
  }

  /** The labels that name this one as their note head. @param {Label} head */
  #tiedTo(head) {
    return [...this.view.page.labels.values()].filter(({ note_head }) => note_head === head.id);
  }

  /**
   * A note head that was only guessed from a drawn box and its class is guessed again when those change: a flat's head
   * is lower than a sharp's. One that a person or the model chose stays.
   * @returns {Partial<Label>}
   */
  #linkGuessedAnew() {
    return this.review.editor.isLinkGuessed(this.view.selected) ? { note_head: "nearest" } : {};
  }

  /** A warning of what becomes of the verified signs that are tied to the selected note head, if it is taken away. */
  #untyingInWords() {
    const { page, selected } = this.view;
    const tied = this.#tiedTo(selected).filter((label) => isVerified(label, page));
    if (!this.vocabulary.isHead(selected) || !tied.length) return "";
    const names = tied.map(({ label }) => inWords(label)).join(" and ");
    const verb = tied.length > 1 ? "are" : "is";
    return `The verified ${names} of that note head ${verb} now unsure, and the page is open until you decide. Z takes that back.`;
  }

  #verify() {
    const { page, selected } = this.view;
    if (!isVerified(selected, page)) this.#change({ state: stateWhenVerified(selected, "accepted") });
  }

  /** @param {Partial<Label>} changes */
  #correct(changes) {
    this.#change({ ...changes, state: stateWhenVerified(this.view.selected, "corrected") });
    this.view.tool = null;
  }

  /** @param {Partial<Label>} changes */
  #change(changes, before = this.view.selected) {
    this.review.editor.commit([{ page: this.view.page, before, after: { ...before, comment: undefined, ...changes } }]);
    this.view.suggestion = null;
  }

  #newId() {
    return this.review.data.rules.first_added_id + Math.floor(Math.random() * ADDED_IDS);
  }
}
