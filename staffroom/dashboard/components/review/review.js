/**
 * The review component. It talks to the workspace's own routes, so no key press waits for Streamlit.
 *
 * labels/ holds the data and its way to the server, views/ the page and the sheet, controls/ the keys and buttons,
 * and dialogs/ the questions that it asks.
 */

import { GONE } from "../shared/server.js";
import { AT_ONCE, actionsOf } from "./controls/actions.js";
import { rememberPlace, resume } from "./controls/address.js";
import { ClassControls } from "./controls/classes.js";
import { buildControls, listen } from "./controls/controls.js";
import { showState } from "./controls/panel.js";
import { Editor } from "./labels/editor.js";
import { authorOf } from "./labels/labels.js";
import { memoryOf } from "./labels/memory.js";
import { outboxOf } from "./labels/outbox.js";
import { Pages } from "./labels/pages.js";
import { Presence } from "./labels/presence.js";
import { Queue, defaultFilters } from "./labels/queue.js";
import { Vocabulary } from "./labels/vocabulary.js";
import { Decisions } from "./views/decisions.js";
import { PageView } from "./views/pageview.js";
import { listenToPointer } from "./views/pointer.js";
import { Sheet } from "./views/sheet.js";

/** @import { Page } from "./labels/page.js" */
/** @import { Rules } from "./labels/pages.js" */
/** @import { Filters } from "./labels/queue.js" */

/**
 * @typedef {object} Data What pages/accidentals/review.py passes.
 * @property {string} base The workspace's address.
 * @property {number} page The workspace's first page.
 * @property {{page: number, name: string} | null} upload The last upload, which is shown once.
 * @property {string} author For whoever has not entered a name.
 * @property {Rules} rules
 */

/** How long a message stays on the screen. A judgement. */
const MESSAGE_MILLISECONDS = 5000;
/** The wait before the next page is fetched ahead, so that it does not delay this one. A judgement. */
const LOOK_AHEAD_MILLISECONDS = 150;

/**
 * Start the review, or show a new upload in it. Streamlit calls this on every rerun.
 * @param {{parentElement: ParentNode, data: Data}} component
 */
export function mount({ parentElement, data }) {
  /** @type {HTMLElement & {review?: Review}} */
  const root = parentElement.querySelector(".review");
  if (root.review) root.review.showUpload(data.upload);
  else root.review = new Review(root, data);
}

/** Holds the parts of the review together, and runs the user's actions one after another. */
export class Review {
  /** @type {"page" | "sheet"} */
  mode = "page";
  message = "";
  /** Why the last question to the server failed, if it did. */
  outage = "";
  /** Actions run one after another, so keys that are pressed while a page loads are neither lost nor misplaced. */
  #turn = Promise.resolve();
  /** @type {Map<string, Element>} */
  #parts = new Map();
  #fading = 0;
  #lookingAhead = 0;

  /** @param {HTMLElement} root @param {Data} data */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.outbox = outboxOf(data.base);
    this.memory = memoryOf(data.base);
    this.vocabulary = new Vocabulary(data.rules.vocabulary);
    this.presence = new Presence(data.base, () => this.author);
    this.classes = new ClassControls(this);
    this.view = new PageView(this);
    this.decisions = new Decisions(this);
    this.sheet = new Sheet(this);
    this.actions = actionsOf(this);
    buildControls(this);
    this.outbox.onNews = (settled) => {
      this.pages.acknowledge(settled);
      if (settled.length) this.outage = "";
      this.update();
    };
    listen(this);
    listenToPointer(this);
    resume(this);
    if (!document.activeElement?.matches("input")) this.focus();
  }

  /** Take the keys back from a button, a menu or a dialog. */
  focus() {
    this.root.focus({ preventScroll: true });
  }

  /** The name that edits are made under. @returns {string} */
  get author() {
    return this.part(".author").value.normalize().trim().split(/\s+/).join(" ") || this.data.author;
  }

  /** An element of review.html. @param {string} selector @returns {any} */
  part(selector) {
    if (!this.#parts.has(selector)) this.#parts.set(selector, this.root.querySelector(selector));
    return this.#parts.get(selector);
  }

  /**
   * Run an action once all earlier ones have ended, then update the screen. An error becomes a message.
   * @param {() => unknown} action @param {() => boolean} [isPossible] Asked when its turn has come.
   */
  run(action, isPossible = () => true) {
    return (this.#turn = this.#turn
      .then(() => {
        if (!isPossible()) return;
        this.message = "";
        return action();
      })
      .catch((error) => error.message === this.outage || this.say(error.message))
      .then(() => this.update()));
  }

  /** Whether the action of that name is possible now. @param {string} name */
  allows(name) {
    const [isPossible] = this.actions[name];
    return Boolean(isPossible());
  }

  /** Run the action of that name, as a key or button asks. @param {string} name @param {...unknown} parameters */
  perform(name, ...parameters) {
    // A key that is pressed before a sheet has appeared must not accept it.
    if (this.mode === "sheet" && !this.allows(name)) return;
    const { mode } = this;
    const [, perform] = this.actions[name];
    if (AT_ONCE.includes(name)) perform();
    else
      this.run(
        () => perform(...parameters),
        () => this.allows(name) && (name !== "accept" || mode === this.mode),
      );
  }

  /** Bring the screen up to date. */
  update() {
    if (this.view.page && this.root.isConnected)
      Object.assign(this.memory, { page: this.view.page.id, symbol: this.view.selected?.id });
    showState(this);
    this.view.repaint();
  }

  /** Show a message for a few seconds. @param {string} message */
  say(message) {
    this.message = message;
    clearTimeout(this.#fading);
    if (message) this.#fading = setTimeout(() => this.say(""), MESSAGE_MILLISECONDS);
    this.update();
  }

  /**
   * Show that the review is busy until the work has ended.
   * @template T @param {Promise<T>} work
   */
  whileLoading(work) {
    this.root.ariaBusy = "true";
    return work.finally(() => (this.root.ariaBusy = "false"));
  }

  /** Change to the page view, at a page and perhaps a label. @param {number} id @param {number} [symbol] */
  async showPage(id, symbol) {
    this.root.dataset.mode = this.mode = "page";
    await this.view.open(id, symbol);
    rememberPlace(this);
  }

  /**
   * Show a page, or its neighbour if the server refuses it, as when it was removed.
   * @param {number} id @param {number} [symbol]
   */
  async showPageOrAnother(id, symbol) {
    try {
      await this.showPage(id, symbol);
    } catch (error) {
      if (!error.status) throw error;
      await this.pages.refreshList();
      const other = this.pages.neighbour(id, 1) ?? this.pages.neighbour(id, -1);
      if (other) await this.showPage(other.id);
      // A key that was meant for the other page must not decide on this one.
      this.view.select(null);
      this.say(error.message);
    }
  }

  /** Change to the sheet view, for a class. */
  showSheet(label = this.sheet.label) {
    this.root.dataset.mode = this.mode = "sheet";
    this.classes.noteUse(label);
    return this.sheet.open(label);
  }

  /** Go through the unsure boxes of the whole workspace. @param {string} classes */
  async showSetAside(classes) {
    this.setFilters({ order: "doubt", classes, states: "unsure" });
    await this.outbox.flush();
    await this.showPageOrAnother(this.view.page?.id ?? this.data.page);
    if (this.view.page) await this.view.step(1);
  }

  /**
   * Show the page of an upload, unless this tab has already. Returns whether it does.
   * @param {Data["upload"]} upload
   */
  showUpload(upload) {
    if (!upload || upload.name === this.memory.upload) return false;
    this.memory.upload = upload.name;
    this.run(() => {
      this.leaveQueue();
      return this.showPageOrAnother(upload.page);
    });
    return true;
  }

  /** Change some of the filters, and start a queue with them. @param {Partial<Filters>} changes */
  setFilters(changes) {
    const defaults = defaultFilters(this.vocabulary);
    const filters = { ...defaults, ...Object.assign(this.memory.filters, changes) };
    filters.classes = this.vocabulary.choiceNow(filters.classes) ?? defaults.classes;
    for (const [name, value] of Object.entries(filters)) this.part(`select.${name}`).value = value;
    this.queue = new Queue(this.pages, filters);
  }

  /** Change filters as the user asks, and go to the first box that fits them. @param {Partial<Filters>} changes */
  applyFilters(changes) {
    this.setFilters(changes);
    // Whoever goes through the clefs and draws a box has found a missed clef.
    if (changes.classes && !this.vocabulary.isPlain) this.decisions.classToAdd = undefined;
    this.classes.noteUse(changes.classes);
    this.view.select(null);
    return this.view.page && this.view.step(1);
  }

  /** Note that the view has opened a page, and soon fetch the next one ahead. @param {Page} page */
  onPage(page) {
    rememberPlace(this);
    localStorage.setItem(`${this.data.base}/page`, String(page.id));
    this.part(".pages").replaceChildren(new Option(this.pages.titleOf(page), String(page.id)));
    clearTimeout(this.#lookingAhead);
    this.#lookingAhead = setTimeout(async () => {
      // The doubtful order changes the page with nearly every key, so there it is reported a little later.
      if (this.queue.order === "reading" && this.root.isConnected) this.presence.report(page.id);
      if (!this.pages.neighbour(page.id, 1)) await this.pages.refreshList().catch(() => {});
      const next = this.queue.order === "reading" && this.pages.neighbour(page.id, 1);
      if (next) this.pages.loadAhead(next.id);
    }, LOOK_AHEAD_MILLISECONDS);
  }

  /** Begin the main or a blind review, as the checkbox says. Each has labels, a queue and a history of its own. */
  startOver() {
    const blind = this.part(".blind").checked ? this.author : undefined;
    localStorage.setItem(`${this.data.base}/blind`, blind ?? "");
    this.pages = new Pages(this.data.rules, this.vocabulary, this.outbox, () => blind ?? this.author, blind);
    this.pages.onChange = () => this.update();
    this.pages.onDispute = (page, { versions }) =>
      this.say(
        `${versions.map(authorOf).join(" and ")} decided differently on one box of ${page.title}. Both are kept.`,
      );
    this.pages.onGone = (page) => page === this.view.page && this.run(() => this.#leave(page));
    this.pages.onClasses = () => this.#followClasses();
    const history = (this.memory.histories[blind ? `blind ${blind}` : "main"] ??= {
      done: [],
      undone: [],
      repeats: {},
    });
    this.editor = new Editor(this.pages, history);
    this.setFilters({});
    this.part(".author").disabled = Boolean(blind);
  }

  /** Ask what others have changed, and try again what could not be loaded. */
  async poll() {
    const { view, sheet } = this;
    try {
      await (view.page?.sync() ?? Promise.all([this.pages.refreshList(), this.pages.refreshClasses()]));
      this.outage = "";
    } catch (error) {
      this.outage = error.status === GONE ? "" : error.message;
      return this.update();
    }
    this.update();
    const lacksSheet = () => this.mode === "sheet" && sheet.failed;
    const lacksPage = () => this.mode === "page" && !view.page && this.pages.list.length > 0;
    if (lacksSheet()) await this.run(() => sheet.open(), lacksSheet);
    if (lacksPage()) await this.run(() => this.showPageOrAnother(this.memory.page ?? this.data.page), lacksPage);
  }

  /** Go back to reading order and any state: whoever asks for one page wants to stay on it, and see all of it. */
  leaveQueue() {
    const { order, states } = defaultFilters(this.vocabulary);
    this.setFilters({ order, states });
  }

  /** Bring the controls, the queue and the sheet in line with classes that someone has changed. */
  #followClasses() {
    this.classes.build();
    this.setFilters({ classes: this.queue.classes });
    this.run(() => this.sheet.followClasses());
  }

  /** Move on from a page that was removed while it was open. @param {Page} page */
  async #leave(page) {
    if (page !== this.view.page) return;
    this.view.close();
    this.part(".pages").replaceChildren();
    if (this.mode === "page") await this.showPageOrAnother(page.id);
  }
}
