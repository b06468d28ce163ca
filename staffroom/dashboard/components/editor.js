/** Turning changes into edits for the server, with undo and redo of one's own. */

/**
 * @typedef {import("./labels.js").Label} Label
 * @typedef {object} Change
 * @property {{id: number, file: string}} page
 * @property {Label | {kind: string, complete: boolean}} before
 * @property {Label | {kind: string, complete: boolean}} after
 */

const FIELDS = ["id", "label", "box", "score", "state", "doubt", "run", "note_head", "key_signature", "comment", "kind", "complete"];

const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("");

export class Editor {
  /** @type {Change[][]} */
  done = [];
  /** @type {Change[][]} */
  undone = [];
  /** Undoing or redoing repeats an edit under a new key, which then stands for the old one. */
  #repeats = new Map();

  /** @param {import("./pages.js").Pages} pages @param {() => string} author */
  constructor(pages, author) {
    Object.assign(this, { pages, author });
  }

  /** One action, which one undo takes back. @param {Change[]} changes */
  commit(changes) {
    if (!changes.length) return;
    const action = changes.map(({ page: { id, file }, before, after }) => ({ page: { id, file }, before, after }));
    this.#send(action, ({ page, before, after }) => [[after], this.pages.held(page.id)?.revisionsSeen(before) ?? before.revisions]);
    this.done.push(action);
    this.undone = [];
  }

  /** @returns {Change[]} What was taken back. */
  undo() {
    // Each builds on one's own edit alone, so whatever someone else has done since stays.
    return this.#move(this.done, this.undone, ({ before, key }) => [before.versions?.map((version) => ({ ...version, run: before.run })) ?? [before], [this.#latest(key)]]);
  }

  redo() {
    return this.#move(this.undone, this.done, ({ after, key }) => [[after], [this.#latest(key)]]);
  }

  #move(from, to, contentOf) {
    const action = from.pop();
    const repeated = action.map(({ before, firstKey }) => (to === this.undone ? before.revisions?.[0] : firstKey));
    this.#send(action, contentOf);
    action.forEach(({ key }, index) => repeated[index] && this.#repeats.set(this.#latest(repeated[index]), key));
    to.push(action);
    return action;
  }

  #latest(key) {
    return this.#repeats.has(key) ? this.#latest(this.#repeats.get(key)) : key;
  }

  #send(action, contentOf) {
    const author = this.author();
    const messages = new Map();
    for (const change of action) {
      const { id, file } = change.page;
      if (!messages.has(id)) messages.set(id, { page: id, file, author, blind: Boolean(this.pages.blind), edits: [] });
      const [contents, revisions] = contentOf(change);
      const builds_on = change.keys?.length > 1 ? change.keys : revisions ?? [];
      const edits = contents.map((content) => ({ ...Object.fromEntries(FIELDS.map((name) => [name, content[name]])), builds_on, key: newKey() }));
      Object.assign(change, { keys: edits.map(({ key }) => key), key: edits[0].key, firstKey: change.firstKey ?? edits[0].key });
      for (const edit of edits) this.pages.held(id)?.stage(edit, author);
      messages.get(id).edits.push(...edits);
    }
    for (const message of messages.values()) this.pages.outbox.put(message);
  }
}
