/** Search by example: choosing the example, ticking its matches, and accepting the right ones. */

import { ask } from "../shared/server.js";
import { Picker } from "./picker.js";
import { keyOf, pictureOf, Tiles } from "./tiles.js";

/** @import { Component } from "../shared/elements.js" */
/** @import { Tile } from "./tiles.js" */

/** @typedef {Tile & {right: boolean, accepted?: boolean}} Tick */
/**
 * What a tab remembers through a reload.
 * @typedef {object} State
 * @property {"example" | "matches"} step
 * @property {number} [page] The page to draw on.
 * @property {Tile} [example]
 * @property {string} [name] The server keeps a search under it. A new one makes it search afresh.
 * @property {Tick[]} ticks Oldest first.
 * @property {string} label
 * @property {boolean} tight
 * @property {boolean} skipVerified
 * @property {{stored: unknown[], keys: string[]}[]} acceptances Those that can be undone, oldest first.
 */

const SHEET = 60;
const [TICKS_KEPT, ACCEPTANCES_KEPT] = [5000, 20];
const [POLL_MS, MESSAGE_MS, PATIENCE_MS] = [1500, 7000, 300];
/** The review keeps the user's name here too. */
const AUTHOR_KEY = "staffroom/name";

/** @param {number} number @param {string} one @param {string} many */
const counted = (number, one, many) => `${number} ${number === 1 ? one : many}`;
/** @param {string} url @param {object} content */
const post = (url, content) => ask(url, {}, { method: "POST", body: JSON.stringify(content) });

/** @type {WeakSet<Element>} */
const mounted = new WeakSet();

/** @param {Component<{base: string, author: string}>} component */
export function mount({ data, parentElement }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector(".search"));
  if (mounted.has(root)) return;
  mounted.add(root);
  const search = new Search(root, data.base, data.author);
  search.attempt(() => search.resume());
}

export class Search {
  /** @type {{name: string, colour: string, retired?: boolean}[]} */
  classes = [];
  /** Counts the requests for a sheet, of which only the last is shown. */
  #asked = 0;
  /** So many tiles stay in their places after a tick: nothing moves under the pointer, or above it. */
  #settled = 0;
  #count = SHEET;
  #searched = 0;
  #ready = 0;
  #isStoring = false;
  #fading = 0;

  /** @param {HTMLElement} root @param {string} base @param {string} author For whoever has not entered a name. */
  constructor(root, base, author) {
    this.root = root;
    this.base = base;
    /** @type {State} */
    const fresh = { step: "example", ticks: [], label: "", tight: true, skipVerified: false, acceptances: [] };
    /** @type {State} */
    this.state = JSON.parse(sessionStorage.getItem(`${base}/search`)) ?? fresh;
    this.picker = new Picker(this);
    this.tiles = new Tiles(this);
    Object.assign(this.part(".author"), { value: localStorage.getItem(AUTHOR_KEY) ?? "", placeholder: author });
    this.part(".author").onchange = () => localStorage.setItem(AUTHOR_KEY, this.part(".author").value);
    this.part(".label").oninput = () => this.remember({ label: this.part(".label").value });
    const actions = {
      ".accept": () => this.#storing(() => this.#accept()),
      ".undo": () => this.#storing(() => this.#undo()),
      ".another": () => this.#chooseExample(),
      ".back": () => this.#showMatches(),
      ".again": () => this.#searchAgain({}),
      ".tight": () => this.#searchAgain({ tight: this.part(".tight").checked }),
      ".skip-verified": () => this.#searchAgain({ skipVerified: this.part(".skip-verified").checked }),
      ".clear": () => this.#searchAgain({ ticks: this.state.ticks.filter((tick) => tick.accepted) }),
      ".more": () => this.#showMore(),
    };
    for (const [selector, action] of Object.entries(actions)) this.part(selector).onclick = () => this.attempt(action);
  }

  /** @param {string} selector @returns {any} */
  part(selector) {
    return this.root.querySelector(selector);
  }

  /** @param {number} page */
  addressOf(page) {
    return `${this.base}/search/pages/${page}`;
  }

  /** Start from the box that a link names, or else go on where this tab left off. */
  async resume() {
    const url = new URL(location.href);
    const [page, symbol] = ["page", "symbol"].map((name) => url.searchParams.get(name)?.match(/^\d{1,16}$/)?.[0]);
    for (const name of ["page", "symbol"]) url.searchParams.delete(name);
    history.replaceState(history.state, "", url);
    this.remember(page ? { page: Number(page), step: "example" } : {});
    this.#watchPreparation();
    await this.#loadClasses();
    if (this.state.step === "matches") return this.#showMatches();
    if (!page || !symbol) return this.#chooseExample();
    const picked = this.waiting("Reading the page…", ask(`${this.addressOf(Number(page))}/picked`, { symbol }));
    await picked.then(
      (example) => this.begin(example),
      (error) => this.#chooseExample().then(() => Promise.reject(error)),
    );
  }

  /** Search for a new example. A drawn box is rough, so the matches of one are fitted tightly. @param {Tile} example */
  begin(example) {
    this.tiles.show([]);
    const { page, label } = example;
    return this.#searchAgain({ example, page, ticks: [], label: label ?? "", tight: !label });
  }

  /**
   * Call a tile right or wrong, or take back the same tick.
   * @param {Tile} tile @param {boolean} right @param {Tile[]} others Those without a tick get the same one.
   */
  tick(tile, right, others) {
    const before = new Map(this.state.ticks.map((tick) => [keyOf(tick), tick]));
    const isTakenBack = before.get(keyOf(tile))?.right === right && !others.length;
    const added = isTakenBack ? [] : [...others.filter((each) => !before.has(keyOf(each))), tile];
    before.delete(keyOf(tile));
    this.remember({ ticks: [...before.values(), ...added.map((each) => ({ ...each, right }))].slice(-TICKS_KEPT) });
    this.#settled = Math.max(this.#settled, this.tiles.countThroughRowOf(tile));
    this.#count = Math.max(this.#count, this.#settled + SHEET / 2);
    this.tiles.showTicks();
    this.attempt(() => this.#refresh());
  }

  /** Change the state, keep it for a reload, and bring the controls in line. @param {Partial<State>} changes */
  remember(changes) {
    Object.assign(this.state, changes);
    this.#showControls();
    sessionStorage.setItem(`${this.base}/search`, JSON.stringify(this.state));
  }

  /** Do something, and show what went wrong if anything does. @param {() => unknown} action */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.say(error.message, true);
    }
  }

  /** @template T @param {string} doing Shown if it takes a while. @param {Promise<T>} work */
  async waiting(doing, work) {
    const message = this.part(".message");
    const timer = setTimeout(() => (message.textContent ||= doing), PATIENCE_MS);
    return work.finally(() => {
      clearTimeout(timer);
      if (message.textContent === doing) message.textContent = "";
    });
  }

  /** @param {string} text */
  say(text, isTrouble = false) {
    Object.assign(this.part(".message"), { textContent: text }).classList.toggle("trouble", isTrouble);
    clearTimeout(this.#fading);
    if (text) this.#fading = setTimeout(() => this.say(""), MESSAGE_MS);
  }

  get #toAccept() {
    return this.state.ticks.filter((tick) => tick.right && !tick.accepted);
  }

  get #author() {
    return this.part(".author").value.trim() || this.part(".author").placeholder;
  }

  #showControls() {
    const { step, example, label, tight, skipVerified, ticks, acceptances } = this.state;
    const [right, wrong] = [this.#toAccept.length, ticks.filter((tick) => !tick.right).length];
    const isNew = label.trim() && !this.classes.some(({ name }) => name === label.trim());
    this.root.dataset.step = step;
    this.part(".back").hidden = !example;
    if (this.part(".label").value !== label) this.part(".label").value = label;
    this.part(".tight").checked = tight;
    this.part(".skip-verified").checked = skipVerified;
    this.part(".accept").textContent = `Accept ${right || "ticked"}${right && isNew ? " as a new class" : ""}`;
    this.part(".accept").disabled = !right || this.#isStoring;
    this.part(".undo").disabled = !acceptances.length || this.#isStoring;
    this.part(".clear").disabled = !right && !wrong;
    const fresh = this.#ready > this.#searched ? ` Search again for ${this.#ready - this.#searched} more.` : "";
    const pages = `${counted(this.#searched, "page", "pages")} searched.${fresh}`;
    const accepted = ticks.length > right + wrong ? `${ticks.length - right - wrong} accepted, ` : "";
    this.part(".status").textContent = this.#searched ? `${accepted}${right} right, ${wrong} wrong. ${pages}` : "";
  }

  async #loadClasses() {
    const { classes } = await ask(`${this.base}/classes`);
    this.classes = classes.filter((/** @type {{retired?: boolean}} */ sign) => !sign.retired);
    this.part("#classes").replaceChildren(...this.classes.map(({ name }) => new Option(name)));
  }

  async #watchPreparation() {
    if (!this.root.isConnected) return;
    const readiness = await ask(`${this.base}/search/readiness`).catch(() => {});
    if (readiness) {
      const { ready, waiting, problems } = readiness;
      this.part(".preparing").hidden = !waiting;
      this.part(".preparing progress").value = ready / (ready + waiting || 1);
      this.part(".preparing small").textContent =
        `${ready} of ${ready + waiting} pages are prepared. You can search those meanwhile.`;
      this.part(".problems").textContent = problems.join("\n");
      this.#ready = ready;
      this.#showControls();
    }
    setTimeout(() => this.#watchPreparation(), readiness?.waiting ? POLL_MS : 4 * POLL_MS);
  }

  #chooseExample() {
    this.remember({ step: "example" });
    return this.picker.show(this.state.page);
  }

  /** @param {Partial<State>} changes */
  #searchAgain(changes) {
    this.remember({ ...changes, name: `${Date.now()}-${Math.random()}` });
    return this.#showMatches();
  }

  /** Show the sheet in its best order, with the matches that wait to be accepted first. */
  #showMatches() {
    this.remember({ step: "matches" });
    this.part(".example").replaceChildren(pictureOf(this, this.state.example));
    [this.#settled, this.#count] = [0, SHEET];
    return this.#refresh();
  }

  #showMore() {
    this.#settled = this.tiles.shown.length;
    this.#count = this.#settled + SHEET;
    return this.#refresh();
  }

  async #refresh() {
    const { example, name, tight, skipVerified, ticks } = this.state;
    const [asked, content] = [++this.#asked, { name, box: example.box, tight, skip_verified: skipVerified, ticks }];
    const request = post(`${this.addressOf(example.page)}/sheet`, { ...content, count: this.#count });
    this.part(".tiles").ariaBusy = "true";
    const { tiles, has_more, searched } = await this.waiting("Searching…", request);
    if (asked !== this.#asked) return;
    const settled = this.#settled ? this.tiles.shown.slice(0, this.#settled) : this.#toAccept;
    const keys = new Set(settled.map(keyOf));
    const rest = tiles.filter((/** @type {Tile} */ tile) => !keys.has(keyOf(tile)));
    const room = this.#settled ? Math.max(0, this.#count - settled.length) : this.#count;
    if (!this.#settled) this.tiles.show([]);
    this.tiles.show([...settled, ...rest.slice(0, room)]);
    this.part(".tiles").ariaBusy = "false";
    this.part(".more").hidden = !has_more && rest.length <= room;
    this.part(".empty").textContent = rest.length ? "" : "No further matches. Search again, or try another example.";
    this.#searched = searched;
    this.#showControls();
  }

  /** Accepting and undoing never overlap, so a double click stores once. @param {() => Promise<void>} work */
  async #storing(work) {
    this.#isStoring = true;
    this.#showControls();
    await work().finally(() => {
      this.#isStoring = false;
      this.#showControls();
    });
  }

  async #accept() {
    if (!this.state.label.trim()) {
      this.part(".label").focus();
      throw new Error("Name the class first: choose one, or type a new name.");
    }
    const places = this.#toAccept;
    const content = { places, label: this.state.label, author: this.#author };
    const { label, stored, left } = await post(`${this.base}/search/accept`, content);
    const keys = places.map(keyOf);
    const acceptances = stored.length ? [...this.state.acceptances, { stored, keys }] : this.state.acceptances;
    this.remember({ label, ticks: this.#marked(keys, true), acceptances: acceptances.slice(-ACCEPTANCES_KEPT) });
    const kept = left ? ` ${counted(left, "sign has", "signs have")} a box already.` : "";
    this.say(`Saved ${counted(stored.length, "box", "boxes")} as ${label}.${kept}`);
    await Promise.all([this.#loadClasses(), this.#showMatches()]);
    this.root.scrollIntoView();
  }

  async #undo() {
    const { stored, keys } = this.state.acceptances.at(-1);
    const undone = await post(`${this.base}/search/undo`, { stored, author: this.#author });
    this.remember({ ticks: this.#marked(keys, false), acceptances: this.state.acceptances.slice(0, -1) });
    const kept = undone < stored.length ? " The others have been changed since, and stay." : "";
    this.say(`Took back ${counted(undone, "box", "boxes")}.${kept}`);
    await this.#showMatches();
  }

  /** The ticks, with those of these keys accepted or not. @param {string[]} keys @param {boolean} accepted */
  #marked(keys, accepted) {
    const chosen = new Set(keys);
    return this.state.ticks.map((tick) => (chosen.has(keyOf(tick)) ? { ...tick, accepted } : tick));
  }
}
