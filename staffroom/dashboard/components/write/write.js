/** The writing page: strokes go to the server after each change, and come back as signs, an engraving and sounds. */

import { element } from "../shared/elements.js";
import { Paper } from "./paper.js";
import { Player } from "./player.js";
import { ask } from "../shared/server.js";

/** @import { Component } from "../shared/elements.js" */
/** @import { Line } from "./paper.js" */
/** @import { Sound } from "./player.js" */

/**
 * @typedef {{name?: string | null, step?: number | null}} Correction What the user says a sign is, and how high.
 * @typedef {{points: Line, fix?: Correction & {id: string}}[]} Writing The strokes on the paper.
 * @typedef {{name: string | null, strokes: Line[]} | {forget: true}} Lesson What the server is to learn, or to forget.
 *
 * @typedef {object} Sign One sign as the server read it.
 * @property {string} name
 * @property {string | null} pitch
 * @property {number} step
 * @property {number} confidence
 * @property {number[]} strokes Their indices in the writing.
 * @property {number | null} beam
 * @property {number} staff
 * @property {number} left
 * @property {number} right
 *
 * @typedef {object} Melody The server's reading.
 * @property {Sign[]} signs
 * @property {Sound[]} sounds
 * @property {string[]} remarks
 * @property {string} engraving As SVG.
 * @property {number} corrections How many it has learnt from.
 * @property {string} [revision] Names the stored writing, so that one tab does not overwrite another's.
 * @property {Writing} [sheet] The stored writing, if it is not the one that was sent.
 *
 * @typedef {{base: string, width: number, middleLines: number[], names: string[]}} Data What pages/notes/write.py
 *   passes.
 */

const REFUSED = 400;
/** The pause before the server is asked again. A judgement. */
const RETRY_MILLISECONDS = 1500;
/** A sign that is read with less confidence gets a dashed frame. A judgement, not a measurement. */
const DOUBTFUL = 0.6;
/** Staff spaces from a staff's middle line down to the names of its signs. */
const LABEL_BELOW = 4.7;
const mounted = new WeakSet();

/** Start the writing page, unless it is running already. @param {Component<Data>} component */
export function mount({ data, parentElement }) {
  /** @type {HTMLElement} */
  const root = parentElement.querySelector(".root");
  if (mounted.has(root)) return;
  mounted.add(root);
  new Desk(root, data).load();
}

/** Keeps the user's writing, its undo and its corrections, and shows what the server reads in it. */
class Desk {
  /** @type {Writing} Each change makes a new array, so two are the same writing only if they are identical. */
  writing = [];
  /** @type {Writing[]} For the undo. */
  earlier = [];
  /** @type {Lesson[]} Corrections that the server has yet to learn from. */
  lessons = [];
  /** @type {WeakMap<Writing, Lesson>} For each writing that a correction made, the lesson that takes it back. */
  unlearning = new WeakMap();
  /** @type {Writing | null} The writing that `melody` was read from. */
  read = null;
  /** @type {Melody} */
  melody = { signs: [], sounds: [], remarks: [], engraving: "", corrections: 0 };
  /** @type {number | null} The index of a stroke of the sign that is being corrected. */
  chosenStroke = null;
  player = new Player();
  #sending = false;
  #timer = 0;

  /** @param {HTMLElement} root @param {Data} data */
  constructor(root, { base, width, middleLines, names }) {
    /** @param {string} selector @returns {any} */
    const find = (selector) => root.querySelector(selector);
    this.find = find;
    this.root = root;
    this.url = `${base}/melody`;
    this.paper = new Paper(find(".paper"), width, middleLines);
    this.paper.show([]);
    this.paper.onStroke = (points) => this.change([...this.writing, { points }]);
    this.paper.onErase = (indices) => this.erase(indices);
    find(".names").append(...names.map((name) => new Option(name)));
    find(".names").onchange = () => this.correct({ name: find(".names").value });
    for (const tool of ["pen", "eraser"]) find(`.${tool}`).onclick = () => this.useEraser(tool === "eraser");
    for (const button of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(".step"))) {
      button.onclick = () =>
        this.correct({
          step: (this.writing[this.chosenStroke].fix?.step ?? this.chosen.step) + Number(button.dataset.step),
        });
    }
    find(".undo").onclick = () => this.undo();
    find(".tempo").oninput = () => this.render();
    new ResizeObserver(() => this.paper.fit() && this.render()).observe(root);
    find(".clear").onclick = () => this.change([]);
    find(".erase").onclick = () => this.erase(this.chosen.strokes);
    find(".done").onclick = () => this.choose(null);
    find(".play").onclick = () => (this.player.playing ? this.player.stop() : this.play());
    find(".forget").onclick = () => {
      this.lessons = [{ forget: true }];
      this.send();
    };
    addEventListener("beforeunload", (event) => this.read && this.read !== this.writing && event.preventDefault());
    this.render();
  }

  /** The sign that is being corrected. */
  get chosen() {
    return this.melody.signs.find((sign) => sign.strokes.includes(this.chosenStroke));
  }

  /**
   * Fetch the stored writing. Nothing can be written until it is here, or it would be lost.
   * @returns {Promise<void>}
   */
  async load() {
    this.root.inert = true;
    try {
      this.melody = await ask(this.url);
    } catch (error) {
      return this.retry(error, () => this.load());
    }
    this.writing = this.read = this.melody.sheet;
    this.root.inert = false;
    this.find(".problem").textContent = "";
    this.paper.show(this.writing);
    this.render();
  }

  /** Show a new writing, and have it read. @param {Writing} writing */
  change(writing, { undoable = true, keepChoice = false } = {}) {
    if (undoable) this.earlier.push(this.writing);
    if (!keepChoice) this.chosenStroke = null;
    this.writing = writing;
    this.player.stop();
    this.paper.show(writing);
    this.render();
    this.send();
  }

  /** Take back the last change, and whatever it taught. */
  undo() {
    if (this.unlearning.has(this.writing)) this.lessons.push(this.unlearning.get(this.writing));
    this.change(this.earlier.pop(), { undoable: false });
  }

  /** Erase these strokes. A sign that loses one loses its correction too. @param {number[]} indices */
  erase(indices) {
    const undone = indices.map((index) => this.writing[index].fix?.id);
    const kept = this.writing.filter((_, index) => !indices.includes(index));
    this.change(kept.map((stroke) => (undone.includes(stroke.fix?.id) ? { points: stroke.points } : stroke)));
  }

  /** Correct the chosen sign. A new name is also taught to the server. @param {Correction} change */
  correct(change) {
    const { strokes, beam } = this.chosen;
    /** @type {Correction & {id: string}} */
    const fix = { name: null, step: null, ...this.writing[this.chosenStroke].fix, ...change, id: `${Date.now()}` };
    const writing = this.writing.map((stroke, index) => (strokes.includes(index) ? { ...stroke, fix } : stroke));
    // Without its beam, a beamed note looks like a quarter note, so it teaches nothing.
    if (change.name && beam === null) {
      const points = strokes.map((index) => this.writing[index].points);
      this.lessons.push({ name: fix.name, strokes: points });
      this.unlearning.set(writing, { name: this.writing[this.chosenStroke].fix?.name ?? null, strokes: points });
    }
    this.change(writing, { keepChoice: true });
  }

  /**
   * Have the writing stored and read, one request at a time, until the reading is up to date.
   * @returns {Promise<void>}
   */
  async send() {
    if (this.#sending) return;
    this.#sending = true;
    const [writing, lessons] = [this.writing, this.lessons.splice(0)];
    try {
      const body = JSON.stringify({ sheet: writing, lessons, revision: this.melody.revision });
      this.melody = await ask(this.url, {}, { method: "POST", body });
      this.read = writing;
      this.find(".problem").textContent = "";
      if (this.melody.sheet) this.goBack(this.melody.sheet, "Another tab changed this paper. Undo brings yours back.");
    } catch (error) {
      if (error.status === REFUSED) return this.goBack(this.read, error.message);
      this.lessons.unshift(...lessons);
      return this.retry(error, () => this.send());
    } finally {
      this.#sending = false;
    }
    if (this.read === this.writing && !this.lessons.length) this.render();
    else this.send();
  }

  /** @param {Error} error @param {() => unknown} again */
  retry(error, again) {
    this.find(".problem").textContent = `${error.message} Trying again…`;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(again, RETRY_MILLISECONDS);
  }

  /** Go back to the writing that the server has, and say why. @param {Writing} writing @param {string} reason */
  goBack(writing, reason) {
    this.earlier.push(this.writing);
    this.writing = this.read = writing;
    this.chosenStroke = null;
    this.find(".problem").textContent = reason;
    this.paper.show(writing);
    this.render();
  }

  /** @param {boolean} erasing */
  useEraser(erasing) {
    this.paper.erasing = erasing;
    this.find(".pen").ariaPressed = !erasing;
    this.find(".eraser").ariaPressed = erasing;
  }

  /** Choose the sign to correct, or none. @param {Sign | null} sign */
  choose(sign) {
    this.chosenStroke = sign?.strokes[0] ?? null;
    this.render();
  }

  /** Play the melody, and colour each note while it sounds. */
  play() {
    this.find(".play").textContent = "Stop";
    this.player.play(this.melody.sounds, this.find(".tempo").value, (index) => {
      if (!this.root.isConnected) this.player.stop();
      this.paper.mark("sounding", this.melody.signs[index]?.strokes ?? []);
      this.find(".engraving .sounding")?.classList.remove("sounding");
      this.find(`.engraving #sign${index}`)?.classList.add("sounding");
      if (index === null) this.find(".play").textContent = "Play";
    });
  }

  /** Bring the buttons, the signs' names and the engraving up to date. */
  render() {
    const { find, chosen, melody } = this;
    const current = this.read === this.writing;
    this.root.ariaBusy = String(!current);
    find(".undo").disabled = !this.earlier.length;
    find(".clear").disabled = !this.writing.length;
    find(".play").disabled = !current || !melody.sounds.length;
    for (const link of this.root.querySelectorAll("a")) {
      if (current && melody.engraving) link.href = `${this.url}/${link.dataset.format}?tempo=${find(".tempo").value}`;
      else link.removeAttribute("href");
    }
    for (const control of /** @type {NodeListOf<HTMLElement>} */ (this.root.querySelectorAll(".correction .chosen")))
      control.hidden = !chosen;
    find(".beats").textContent = find(".tempo").value;
    find(".hint").hidden = Boolean(chosen);
    find(".forget").hidden = !melody.corrections;
    find(".forget").textContent = `Forget what it learnt of my hand (${melody.corrections})`;
    this.paper.mark("chosen", chosen?.strokes ?? []);
    find(".labels").inert = !current;
    if (!current) return;
    if (chosen) find(".names").value = chosen.name;
    find(".labels").replaceChildren(...melody.signs.map((sign) => this.label(sign)));
    find(".remarks").replaceChildren(...melody.remarks.map((remark) => element("p", {}, remark)));
    find(".engraving").innerHTML = melody.engraving;
  }

  /** The button under a sign, which names it. @param {Sign} sign */
  label(sign) {
    const { width, height, middleLines } = this.paper;
    const [x, y] = [(sign.left + sign.right) / 2, middleLines[sign.staff] + LABEL_BELOW];
    const style = `left: ${(100 * x) / width}%; top: ${(100 * y) / height}%`;
    // There is room for two short lines.
    const [first, ...rest] = sign.pitch
      ? [sign.name.split(" ")[0], sign.pitch]
      : sign.name.replace("whole or half", "block").split(" ");
    return element(
      sign.confidence < DOUBTFUL ? "button.doubtful" : "button",
      {
        style,
        ariaPressed: sign === this.chosen,
        ariaLabel: [sign.name, sign.pitch].join(" ").trim(),
        onclick: () => this.choose(sign),
      },
      element("span", {}, first),
      element(sign.pitch ? "b" : "span", {}, rest.join(" ")),
    );
  }
}
