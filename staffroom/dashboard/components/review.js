/** The review component. It talks to the workspace's own routes, so no key press waits for Streamlit. */

import { actionsOf } from "./actions.js";
import { Editor } from "./editor.js";
import { actionOf, helpTable } from "./keys.js";
import { CLASSES, element, inWords } from "./labels.js";
import { outboxOf } from "./outbox.js";
import { Pages } from "./pages.js";
import { PageView } from "./pageview.js";
import { showState } from "./panel.js";
import { Queue } from "./queue.js";
import { Sheet } from "./sheet.js";

const POLL_MILLISECONDS = 2000;
const MESSAGE_MILLISECONDS = 5000;
const NAME = "staffroom/name";

/** While a new component loads, the last one lingers on screen. It must not hear the keys too. */
let newest = null;

/** Streamlit calls this on every rerun. */
export function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".review");
  root.review ??= new Review(root, data);
}

export class Review {
  mode = "page";
  message = "";
  /** Actions run one after another, so keys that are pressed while a page loads are neither lost nor misplaced. */
  #turn = Promise.resolve();
  #parts = new Map();
  #leaving = new AbortController();

  /** @param {HTMLElement} root @param {object} data */
  constructor(root, data) {
    newest = this;
    Object.assign(this, { root, data, outbox: outboxOf(data.base) });
    this.view = new PageView(this);
    this.sheet = new Sheet(this);
    this.actions = actionsOf(this);
    this.outbox.onNews = (stored, refusals) => {
      this.pages.acknowledge(stored);
      if (refusals.length) this.say(`An edit was not stored: ${refusals[0]}`);
      this.update();
    };
    this.#buildControls();
    this.#listen();
    const query = new URLSearchParams(location.search);
    if (query.has("symbol")) this.part(".blind").checked = false;
    this.#startOver();
    const symbol = query.has("symbol") ? Number(query.get("symbol")) : undefined;
    const last = Number(localStorage.getItem(`${data.base}/page`));
    this.run(() =>
      this.view.open(data.chosen || !last ? data.page : last, symbol).catch(() => this.view.open(data.page)),
    );
    if (!document.activeElement?.matches("input")) root.focus({ preventScroll: true });
  }

  get author() {
    return this.part(".author").value.normalize().trim().split(/\s+/).join(" ") || this.data.author;
  }

  part(selector) {
    if (!this.#parts.has(selector)) this.#parts.set(selector, this.root.querySelector(selector));
    return this.#parts.get(selector);
  }

  /** @param {() => unknown} action */
  run(action) {
    this.#turn = this.#turn
      .then(() => ((this.message = ""), action()))
      .catch((error) => this.say(error.message))
      .then(() => this.update());
  }

  /** @param {string} name */
  allows(name) {
    return Boolean(this.actions[name][0]());
  }

  /** @param {string} name */
  perform(name, ...parameters) {
    // A key that is pressed before a sheet has appeared must not accept it.
    if (this.mode === "sheet" && !this.allows(name)) return;
    this.run(() => this.allows(name) && this.actions[name][1](...parameters));
  }

  update() {
    showState(this);
    this.view.repaint();
  }

  /** @param {string} message */
  say(message) {
    this.message = message;
    clearTimeout(this.fading);
    this.fading = setTimeout(() => ((this.message = ""), this.update()), MESSAGE_MILLISECONDS);
    this.update();
  }

  /** @param {Promise} work */
  whileLoading(work) {
    this.root.ariaBusy = "true";
    return work.finally(() => (this.root.ariaBusy = "false"));
  }

  /** A question, with a field if it has a `label`. Resolves to the field's text, or to null if it is cancelled. */
  prompt(title, { text = "", label = "", value = "", type = "text", confirm = "Save" }) {
    const [dialog, field] = [this.part(".prompt"), this.part(".prompt input")];
    const words = { ".prompt h3": title, ".prompt p": text, ".prompt label span": label, ".prompt .primary": confirm };
    for (const [selector, textContent] of Object.entries(words)) this.part(selector).textContent = textContent;
    Object.assign(field, { type, value }).parentElement.hidden = !label;
    dialog.returnValue = "";
    dialog.showModal();
    (label ? field : this.part(".prompt .primary")).focus();
    return new Promise(
      (resolve) =>
        (dialog.onclose = () => {
          this.root.focus({ preventScroll: true });
          resolve(dialog.returnValue ? field.value.trim() : null);
        }),
    );
  }

  /** @param {number} id @param {number} [symbol] */
  showPage(id, symbol) {
    this.root.dataset.mode = this.mode = "page";
    return this.view.open(id, symbol);
  }

  /** @param {import("./pages.js").Page} page */
  onPage(page) {
    const url = new URL(location);
    url.searchParams.set("page", page.id);
    url.searchParams.delete("symbol");
    history.replaceState(history.state, "", url);
    localStorage.setItem(`${this.data.base}/page`, page.id);
    this.part(".pages").replaceChildren(new Option(`${page.id}. ${page.title}`, page.id));
    // Later, so that none of it delays this page.
    clearTimeout(this.lookingAhead);
    this.lookingAhead = setTimeout(async () => {
      if (!this.pages.neighbour(page.id, 1)) await this.pages.refreshList().catch(() => {});
      const next = this.queue.order === "reading" && this.pages.neighbour(page.id, 1);
      if (next)
        this.pages
          .get(next.id)
          .load()
          .catch(() => {});
    }, 150);
  }

  /** A blind review has labels, a queue and a history of its own. */
  #startOver() {
    const blind = this.part(".blind").checked ? this.author : undefined;
    localStorage.setItem(`${this.data.base}/blind`, blind ?? "");
    const onDispute = (page, { versions }) =>
      this.say(
        `${versions.map(({ author }) => author).join(" and ")} decided differently on one box of ${page.title}. Both are kept.`,
      );
    this.pages = new Pages(this.data.base, blind, this.outbox, () => this.update(), onDispute);
    this.editor = new Editor(this.pages, () => blind ?? this.author);
    this.pages.author = this.editor.author;
    this.queue = new Queue(this.pages);
    this.queue.set(this.#filters());
    this.part(".author").disabled = Boolean(blind);
  }

  #filters() {
    return Object.fromEntries(["order", "classes", "states"].map((name) => [name, this.part(`select.${name}`).value]));
  }

  #buildControls() {
    CLASSES.forEach((name, index) => {
      const button = element("button", { ariaPressed: "false" }, inWords(name), element("kbd", {}, String(index + 1)));
      button.style.setProperty("--colour", this.data.colours[name]);
      button.dataset.action = name;
      this.part(".class-buttons").append(button);
      for (const select of ["select.classes", ".sheet-class"])
        this.part(select).add(new Option(`${inWords(name)}s`, name));
    });
    this.part(".help form").prepend(helpTable());
    Object.assign(this.part(".author"), { value: localStorage.getItem(NAME) ?? "", placeholder: this.data.author });
    this.part(".blind").checked = Boolean(localStorage.getItem(`${this.data.base}/blind`));
    this.buttons = [...this.root.querySelectorAll("button[data-action]")];
  }

  #listen() {
    const { root, view } = this;
    const refocus = () => root.focus({ preventScroll: true });
    const onChange = (selector, action) =>
      (this.part(selector).onchange = ({ target }) => {
        const { value } = target;
        refocus();
        this.run(() => action(value));
      });
    for (const button of this.buttons)
      button.onclick = (event) => {
        // After a mouse click, Enter should accept, not press the same button again.
        if (event.detail) refocus();
        this.perform(button.dataset.action);
      };
    for (const name of Object.keys(this.#filters()))
      onChange(`select.${name}`, () => {
        this.queue.set(this.#filters());
        view.select(null);
        return view.step(1);
      });
    onChange(".pages", (id) => view.open(Number(id)));
    onChange(".sheet-class", (label) => this.sheet.open(label));
    onChange(".author", (name) => localStorage.setItem(NAME, name));
    onChange(".blind", () => (this.#startOver(), this.showPage(view.page.id)));
    this.part(".prompt .cancel").onclick = () => this.part(".prompt").close();
    this.part(".pages").onpointerenter = this.part(".pages").onfocus = () => this.#listPages();
    const whileShown = (listener) => (event) =>
      root.isConnected && this === newest ? listener(event) : this.#leaving.abort();
    const options = { signal: this.#leaving.signal, capture: true };
    document.addEventListener(
      "keyup",
      whileShown(({ key }) => key === " " && (view.holdingSpace = false)),
      options,
    );
    document.addEventListener(
      "keydown",
      whileShown((event) => {
        if (event.key === " " && event.composedPath()[0] === root) ((view.holdingSpace = true), event.preventDefault());
        const action = !root.querySelector("dialog[open]") && actionOf(event);
        if (!action) return;
        if (action[0] !== "cancel") (event.preventDefault(), event.stopPropagation());
        this.perform(...action);
      }),
      options,
    );
    const poll = whileShown(() => {
      if (document.hidden || this.polling || this.outbox.problem) return;
      this.polling = view.page
        ?.sync()
        .catch(() => {})
        .then(() => (this.polling = null));
    });
    const polling = setInterval(poll, POLL_MILLISECONDS);
    for (const type of ["visibilitychange", "focus"]) addEventListener(type, poll, options);
    this.#leaving.signal.onabort = () => clearInterval(polling);
  }

  /** Thousands of options would slow every page turn, so the list is filled when someone reaches for it. */
  async #listPages() {
    const [select, { pages }] = [this.part(".pages"), this];
    const fill = () =>
      select.replaceChildren(
        ...pages.list.map(({ id, title, status }) => {
          const shown = id === this.view.page?.id;
          return new Option(`${id}. ${title}${shown || pages.blind ? "" : ` · ${status}`}`, id, shown, shown);
        }),
      );
    if (pages.list.length) fill();
    await pages.refreshList().then(fill, () => {});
  }
}
