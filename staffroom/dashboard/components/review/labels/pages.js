/** The pages that the browser holds, and the list of all that are under review. */

import { ask } from "../../shared/server.js";
import { Page } from "./page.js";

/** @import { Label } from "./labels.js" */
/** @import { Message, Outbox } from "./outbox.js" */
/** @import { StateGroups } from "./progress.js" */
/** @import { Classes, Vocabulary } from "./vocabulary.js" */

/**
 * @typedef {object} Rules See `editing_rules` in core/workspace/review/editing.py.
 * @property {Classes} vocabulary As they were when the dashboard's page was drawn.
 * @property {string[]} head_shapes
 * @property {StateGroups} states
 * @property {number} first_added_id
 * @property {number} max_comment_length
 */

/** How many pages stay in memory beside the one that is shown. A judgement. */
const PAGES_KEPT = 8;

/** The pages of one review, main or blind. It loads them when they are needed, and keeps the last few. */
export class Pages {
  /** @type {{id: number, title: string, status: string}[]} All pages under review, as of `refreshList`. */
  list = [];
  /** @type {Map<number, Page>} In the order in which they were last used. */
  #held = new Map();

  /** @type {Page | undefined} The page on the screen, which is never dropped. */
  shown;
  /** @type {(page: Page) => void} Called when a page has to be painted again. */
  onChange = () => {};
  /** @type {(page: Page, label: Label) => void} Called when a label has become disputed. */
  onDispute = () => {};
  /** @type {(page: Page, reason: string) => void} Called when a page has been removed. */
  onGone = () => {};
  /** Called when the workspace's classes have changed. */
  onClasses = () => {};

  /**
   * @param {Rules} rules @param {Vocabulary} vocabulary @param {Outbox} outbox
   * @param {() => string} author Gives the name that edits are made under.
   * @param {string | undefined} blind The name of a blind reviewer.
   */
  constructor(rules, vocabulary, outbox, author, blind) {
    this.rules = rules;
    this.vocabulary = vocabulary;
    this.states = rules.states;
    this.base = outbox.base;
    this.outbox = outbox;
    this.author = author;
    this.blind = blind;
  }

  /**
   * The page with this id, showing any edits that still wait in the outbox. It may not be loaded yet.
   * @param {number} id
   */
  get(id) {
    let page = this.#held.get(id);
    if (!page) {
      page = new Page(this, id);
      for (const message of this.outbox.messages.filter((each) => each.page === id && this.#isOurs(each))) {
        message.edits.forEach((edit) => page.stage(edit, message.author));
      }
    }
    this.#held.delete(id);
    this.#held.set(id, page);
    const spare = [...this.#held.values()].filter((each) => each !== this.shown);
    if (spare.length > PAGES_KEPT) this.#held.delete(spare[0].id);
    return page;
  }

  /** The page with this id, but only if it is in memory already. @param {number} id */
  held(id) {
    return this.#held.get(id);
  }

  /** Load a page that will probably be needed soon. A failure shows only when it is. @param {number} id */
  loadAhead(id) {
    this.get(id)
      .load()
      .catch(() => {});
  }

  /** Drop a page that the server no longer has under review. @param {Page} page @param {string} reason */
  forget(page, reason) {
    this.#held.delete(page.id);
    this.list = this.list.filter(({ id }) => id !== page.id);
    this.onGone(page, reason);
  }

  /** Fetch the list of pages anew. */
  async refreshList() {
    this.list = await ask(`${this.base}/pages`);
  }

  /** Fetch the classes anew, as someone may have changed them. */
  async refreshClasses() {
    /** @type {Classes} */
    const classes = await ask(`${this.base}/classes`);
    if (classes.revision === this.vocabulary.revision) return;
    this.vocabulary.update(classes);
    for (const page of this.#held.values()) page.rebuild();
    this.onClasses();
  }

  /** What a page is called in the list, where files of one name are told apart. @param {Page} page */
  titleOf(page) {
    return this.list.find(({ id }) => id === page.id)?.title ?? page.title;
  }

  /**
   * The entry of the list after or before a page, which need not be in it.
   * @param {number} id @param {1 | -1} direction
   */
  neighbour(id, direction) {
    return direction > 0 ? this.list.find((page) => page.id > id) : this.list.findLast((page) => page.id < id);
  }

  /** Tell the pages which of their edits the server has dealt with. @param {Message[]} messages */
  acknowledge(messages) {
    for (const { page, edits } of messages) this.#held.get(page)?.acknowledge(edits);
  }

  /** Whether a message belongs to this review. @param {Message} message */
  #isOurs({ author, blind }) {
    return (blind ? author : undefined) === this.blind;
  }
}
