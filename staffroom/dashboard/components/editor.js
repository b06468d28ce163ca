/** The labels on screen, the selection, and what each action does to them. */

import { Outbox } from "./outbox.js";

/**
 * @typedef {[number, number, number, number]} Box x, y, width and height in the page's pixels.
 * @typedef {object} Label
 * @property {number} id
 * @property {string} label
 * @property {Box} box
 * @property {number} score
 * @property {string} state
 * @property {string | null} revision
 * @property {number | "nearest" | null} [note_head] With "nearest", the server chooses.
 * @property {boolean} [key_signature]
 */

export const NOTE_HEAD = "note_head";

/** @param {Box} box */
export const centre = ([x, y, width, height]) => [x + width / 2, y + height / 2];

export class Editor {
  /** @param {object} page The component's data. @param {() => void} onChange */
  constructor(page, onChange) {
    this.page = page;
    this.onChange = onChange;
    /** @type {Map<number, Label>} */
    this.labels = new Map();
    this.selectedId = null;
    this.withHeads = false;
    /** @type {Label[]} Each edited label as it was before. */
    this.history = [];
    this.outbox = new Outbox(page.workspace, page.url, (labels) => this.#receive(labels));
    this.outbox.deliver();
  }

  get selected() {
    return this.visible.find(({ id }) => id === this.selectedId);
  }

  /** A deleted proposal stays in sight. A deleted addition is kept only for undo. */
  get visible() {
    return [...this.labels.values()].filter(({ id, state }) => state !== "rejected" || !this.#isAdded(id));
  }

  /** The labels to step through, staff by staff and left to right. */
  queue() {
    const levels = this.page.staves.map((staff) => centre(staff)[1]);
    const line = (y) => {
      const distances = levels.map((level) => Math.abs(level - y));
      return levels.length ? distances.indexOf(Math.min(...distances)) : Math.floor(y / (10 * this.page.staffSpace));
    };
    return this.visible
      .filter(({ id, label }) => this.withHeads || label !== NOTE_HEAD || id === this.selectedId)
      .map((label) => ({ label, line: line(centre(label.box)[1]) }))
      .sort((a, b) => a.line - b.line || a.label.box[0] - b.label.box[0] || a.label.id - b.label.id)
      .map(({ label }) => label);
  }

  /** The smallest box at a point. @param {number[]} point @param {number} slack @param {(label: Label) => boolean} wanted */
  at([px, py], slack, wanted = () => true) {
    const within = (margin) => this.visible
      .filter(({ box: [x, y, w, h] }) => px >= x - margin && px <= x + w + margin && py >= y - margin && py <= y + h + margin)
      .filter(wanted)
      .sort((a, b) => (a.state === "rejected") - (b.state === "rejected") || a.box[2] * a.box[3] - b.box[2] * b.box[3]);
    return within(0)[0] ?? within(slack)[0];
  }

  /** @param {number | null} id */
  select(id) {
    this.selectedId = id;
    this.onChange();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const queue = this.queue();
    const position = queue.findIndex(({ id }) => id === this.selectedId);
    const next = position < 0 ? queue.find(({ state }) => state === "proposed") ?? queue[0] : queue[position + direction];
    if (next) this.select(next.id);
  }

  accept() {
    const { id, state } = this.selected;
    if (state === "proposed" || state === "rejected") this.#edit({ state: this.#isAdded(id) ? "added" : "accepted" });
    this.step(1);
  }

  reject() {
    const label = this.selected;
    this.step(1);
    if (label.state !== "rejected") this.#edit({ state: "rejected" }, label);
  }

  /** @param {string} label */
  relabel(label) {
    const was = this.selected.label;
    if (label === was) return;
    const link = label === NOTE_HEAD ? { note_head: null, key_signature: false } : was === NOTE_HEAD && { note_head: "nearest" };
    this.correct({ label, ...link });
  }

  toggleKey() {
    const inKey = !this.selected.key_signature;
    this.correct({ key_signature: inKey, note_head: inKey ? null : "nearest" });
  }

  /** @param {Partial<Label>} changes */
  correct(changes) {
    this.#edit({ ...changes, state: this.#isAdded(this.selectedId) ? "added" : "corrected" });
  }

  /** @param {Box} box @param {string} label */
  add(box, label) {
    const id = this.page.firstAddedId + Math.floor(Math.random() * 2 ** 48);
    const link = { note_head: label === NOTE_HEAD ? null : "nearest", key_signature: false };
    // Undoing the addition returns to this rejected form.
    const before = { id, label, box, score: 1, state: "rejected", revision: null, ...link };
    this.selectedId = id;
    this.#edit({ state: "added" }, before);
  }

  undo() {
    const before = this.history.pop();
    this.selectedId = before.id;
    this.#send(before);
  }

  #isAdded(id) {
    return id >= this.page.firstAddedId;
  }

  #edit(changes, label = this.selected) {
    this.history.push(label);
    this.#send({ ...label, ...changes });
  }

  #send(label) {
    const builds_on = this.labels.get(label.id)?.revision;
    const edit = { ...label, builds_on, judged_run: this.page.run, revision: crypto.randomUUID() };
    this.labels.set(edit.id, edit);
    this.outbox.put(edit);
    this.onChange();
  }

  /** The server's labels, with the edits that it has not yet seen on top. @param {Label[] | null} labels */
  #receive(labels) {
    if (labels) {
      const unsent = this.outbox.waiting().filter(({ url }) => url === this.page.url).map(({ edit }) => edit);
      this.labels = new Map([...labels, ...unsent].map((label) => [label.id, label]));
    }
    this.onChange();
  }
}
