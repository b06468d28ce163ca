/** Turning changes into edits for the server, with undo and redo of one's own. */

import { restoredComment } from "./labels.js";

/** @import { Label } from "./labels.js" */
/** @import { Message } from "./outbox.js" */
/** @import { Pages } from "./pages.js" */

/**
 * @typedef {Partial<Label> & {kind?: string, complete?: boolean, classes?: string[]}} Content A label, or a mark that a
 *   kind is complete, with the names of the classes that the user knew it to have.
 * @typedef {Content & {key: string, builds_on: string[]}} Edit As the server is sent it, with the keys that it
 *   replaces.
 *
 * @typedef {object} Change One label or mark, before and after an action.
 * @property {{id: number, file: string}} page
 * @property {Content} before
 * @property {Content} after
 * @property {string[]} [keys] The keys of the edits that last made or undid it.
 * @property {string[]} [firstKeys] The keys of the edits that first made it.
 *
 * @typedef {object} History The actions that can be undone and redone, each a list of changes.
 * @property {Change[][]} done
 * @property {Change[][]} undone
 * @property {Record<string, string>} repeats Undoing or redoing repeats an edit under a new key, which then stands for
 *   the old one.
 */

/** @type {(keyof Content)[]} What an edit tells the server. */
const FIELDS = [
  "id",
  "label",
  "box",
  "score",
  "state",
  "doubt",
  "run",
  "note_head",
  "key_signature",
  "shape",
  "comment",
  "kind",
  "complete",
  "classes",
];

/** A name that nothing else has. */
export const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("");

/** Makes the user's changes: shows them at once, hands them to the outbox, and keeps them for undo and redo. */
export class Editor {
  /** @param {Pages} pages @param {History} history */
  constructor(pages, history) {
    this.pages = pages;
    this.done = history.done;
    this.undone = history.undone;
    this.repeats = history.repeats;
  }

  /** Make these changes as one action, which one undo takes back. @param {Change[]} changes */
  commit(changes) {
    if (!changes.length) return;
    const action = changes.map(({ page: { id, file }, before, after }) => ({ page: { id, file }, before, after }));
    this.#send(action, ({ page, before, after }) => [
      [after],
      this.pages.held(page.id)?.revisionsSeen(before) ?? before.revisions,
    ]);
    this.done.push(action);
    this.undone.length = 0;
  }

  /**
   * Take back the last action, and return it. Only one's own edits are replaced, so what others have done since stays.
   * @returns {Change[]}
   */
  undo() {
    const maxLength = this.pages.rules.max_comment_length;
    /** Undoing the settling of a dispute brings back all its versions. @param {Content} before */
    const restored = ({ versions, run }) =>
      versions?.map((version) => ({ ...version, run, comment: restoredComment(version, maxLength) }));
    const action = this.done.pop();
    this.#send(action, ({ before, keys }) => [restored(before) ?? [before], keys.map((key) => this.#latest(key))]);
    for (const { before, keys } of action)
      this.#repeat(before.versions?.map(({ key }) => key) ?? before.revisions ?? [], keys);
    this.undone.push(action);
    return action;
  }

  /** Make the last undone action again, and return it. @returns {Change[]} */
  redo() {
    const action = this.undone.pop();
    this.#send(action, ({ after, keys }) => [[after], keys.map((key) => this.#latest(key))]);
    for (const { firstKeys, keys } of action) this.#repeat(firstKeys, keys);
    this.done.push(action);
    return action;
  }

  /**
   * Whether a label's note head was chosen by its place during one's own edits, and by nobody since.
   * @param {Label} label
   */
  isLinkGuessed(label) {
    let [key] = label.revisions ?? [];
    for (const { before, after, firstKeys } of this.done.flat().reverse()) {
      if (after.id !== label.id || this.#latest(firstKeys[0]) !== this.#latest(key)) continue;
      if (after.note_head === "nearest") return true;
      if (after.note_head !== before.note_head || after.key_signature) return false;
      [key] = before.revisions ?? [];
    }
    return false;
  }

  /** Note that new keys now stand for old ones. @param {string[]} old @param {string[]} keys */
  #repeat(old, keys) {
    const latest = old.map((key) => this.#latest(key));
    latest.forEach((key, index) => (this.repeats[key] = keys[index] ?? keys[0]));
  }

  /** The key that stands for this one now. @param {string} key @returns {string} */
  #latest(key) {
    return Object.hasOwn(this.repeats, key) ? this.#latest(this.repeats[key]) : key;
  }

  /**
   * Show an action's edits, and put one message for each of its pages in the outbox.
   * @param {Change[]} action
   * @param {(change: Change) => [Content[], string[] | undefined]} contentOf What to store, and the keys it replaces.
   */
  #send(action, contentOf) {
    const author = this.pages.author();
    /** @type {Map<number, Message>} */
    const messages = new Map();
    for (const change of action) {
      const { id, file } = change.page;
      if (!messages.has(id)) messages.set(id, { page: id, file, author, blind: Boolean(this.pages.blind), edits: [] });
      const [contents, builds_on = []] = contentOf(change);
      const edits = contents.map((content) => ({
        ...Object.fromEntries(FIELDS.map((name) => [name, content[name]])),
        builds_on,
        key: newKey(),
      }));
      change.keys = edits.map(({ key }) => key);
      change.firstKeys ??= change.keys;
      for (const edit of edits) this.pages.held(id)?.stage(edit, author);
      messages.get(id).edits.push(...edits);
    }
    for (const message of messages.values()) this.pages.outbox.put(message);
  }
}
