/** The writing page: strokes go to the server after each change, and come back as signs, an engraving and sounds. */

import { element } from "../shared/elements.js";
import { Paper } from "./paper.js";
import { Player } from "./player.js";
import { ask } from "../shared/server.js";

const RETRY_MILLISECONDS = 1500;
const REFUSED = 400;
const DOUBTFUL = 0.6;
const LABEL_BELOW = 4.7;
const mounted = new WeakSet();

export function mount({ data, parentElement }) {
  const root = parentElement.querySelector(".root");
  if (mounted.has(root)) return;
  mounted.add(root);
  new Desk(root, data).load();
}

class Desk {
  /** @type {{points: number[][], fix?: {id: string, name: ?string, step: ?number}}[]} */
  sheet = [];
  earlier = [];
  /** Corrections that the server has yet to learn from. */
  lessons = [];
  /** For each sheet that a correction made, the lesson that takes back what it taught. */
  unlearning = new WeakMap();
  /** The sheet that `melody` was read from. */
  read = null;
  melody = { signs: [], sounds: [], remarks: [], engraving: "", corrections: 0 };
  /** The index of a stroke of the sign that is being corrected. */
  chosenStroke = null;
  player = new Player();
  #sending = false;
  #timer;

  constructor(root, { base, width, middleLines, names }) {
    const find = (this.find = (selector) => root.querySelector(selector));
    this.root = root;
    this.url = `${base}/melody`;
    this.paper = new Paper(find(".paper"), width, middleLines);
    this.paper.show([]);
    this.paper.onStroke = (points) => this.change([...this.sheet, { points }]);
    this.paper.onErase = (indices) => this.erase(indices);
    find(".names").append(...names.map((name) => new Option(name)));
    find(".names").onchange = ({ target }) => this.correct({ name: target.value });
    for (const tool of ["pen", "eraser"]) find(`.${tool}`).onclick = () => this.useEraser(tool === "eraser");
    for (const button of root.querySelectorAll(".step")) {
      button.onclick = () =>
        this.correct({
          step: (this.sheet[this.chosenStroke].fix?.step ?? this.chosen.step) + Number(button.dataset.step),
        });
    }
    find(".undo").onclick = () => this.undo();
    find(".tempo").oninput = () => this.render();
    new ResizeObserver(() => this.paper.fit() && this.render()).observe(root);
    find(".clear").onclick = () => this.change([]);
    find(".erase").onclick = () => this.erase(this.chosen.strokes);
    find(".done").onclick = () => this.choose(null);
    find(".play").onclick = () => (this.player.playing ? this.player.stop() : this.play());
    find(".forget").onclick = () => ((this.lessons = [{ forget: true }]), this.send());
    addEventListener("beforeunload", (event) => this.read && this.read !== this.sheet && event.preventDefault());
    this.render();
  }

  get chosen() {
    return this.melody.signs.find((sign) => sign.strokes.includes(this.chosenStroke));
  }

  /** Nothing can be written until the stored sheet is here, or it would be lost. */
  async load() {
    this.root.inert = true;
    try {
      this.melody = await ask(this.url);
    } catch (error) {
      return this.retry(error, () => this.load());
    }
    this.sheet = this.read = this.melody.sheet;
    this.root.inert = false;
    this.find(".problem").textContent = "";
    this.paper.show(this.sheet);
    this.render();
  }

  change(sheet, { undoable = true, keepChoice = false } = {}) {
    if (undoable) this.earlier.push(this.sheet);
    if (!keepChoice) this.chosenStroke = null;
    this.sheet = sheet;
    this.player.stop();
    this.paper.show(sheet);
    this.render();
    this.send();
  }

  undo() {
    if (this.unlearning.has(this.sheet)) this.lessons.push(this.unlearning.get(this.sheet));
    this.change(this.earlier.pop(), { undoable: false });
  }

  /** A sign that loses a stroke is read afresh. */
  erase(indices) {
    const undone = indices.map((index) => this.sheet[index].fix?.id);
    const kept = this.sheet.filter((_, index) => !indices.includes(index));
    this.change(kept.map((stroke) => (undone.includes(stroke.fix?.id) ? { points: stroke.points } : stroke)));
  }

  correct(change) {
    const { strokes, beam } = this.chosen;
    const fix = { name: null, step: null, ...this.sheet[this.chosenStroke].fix, ...change, id: `${Date.now()}` };
    const sheet = this.sheet.map((stroke, index) => (strokes.includes(index) ? { ...stroke, fix } : stroke));
    // Without its beam, a beamed note looks like a quarter note, so it teaches nothing.
    if (change.name && beam === null) {
      const points = strokes.map((index) => this.sheet[index].points);
      this.lessons.push({ name: fix.name, strokes: points });
      this.unlearning.set(sheet, { name: this.sheet[this.chosenStroke].fix?.name ?? null, strokes: points });
    }
    this.change(sheet, { keepChoice: true });
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    const [sheet, lessons] = [this.sheet, this.lessons.splice(0)];
    try {
      const body = JSON.stringify({ sheet, lessons, revision: this.melody.revision });
      this.melody = await ask(this.url, {}, { method: "POST", body });
      this.read = sheet;
      this.find(".problem").textContent = "";
      if (this.melody.sheet) this.goBack(this.melody.sheet, "Another tab changed this sheet. Undo brings yours back.");
    } catch (error) {
      if (error.status === REFUSED) return this.goBack(this.read, error.message);
      this.lessons.unshift(...lessons);
      return this.retry(error, () => this.send());
    } finally {
      this.#sending = false;
    }
    if (this.read === this.sheet && !this.lessons.length) this.render();
    else this.send();
  }

  retry(error, again) {
    this.find(".problem").textContent = `${error.message} Trying again…`;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(again, RETRY_MILLISECONDS);
  }

  /** To the sheet that the server has. */
  goBack(sheet, reason) {
    this.earlier.push(this.sheet);
    this.sheet = this.read = sheet;
    this.chosenStroke = null;
    this.find(".problem").textContent = reason;
    this.paper.show(sheet);
    this.render();
  }

  useEraser(erasing) {
    this.paper.erasing = erasing;
    this.find(".pen").ariaPressed = !erasing;
    this.find(".eraser").ariaPressed = erasing;
  }

  choose(sign) {
    this.chosenStroke = sign?.strokes[0] ?? null;
    this.render();
  }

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

  render() {
    const { find, chosen, melody } = this;
    const current = this.read === this.sheet;
    this.root.ariaBusy = !current;
    find(".undo").disabled = !this.earlier.length;
    find(".clear").disabled = !this.sheet.length;
    find(".play").disabled = !current || !melody.sounds.length;
    for (const link of this.root.querySelectorAll("a")) {
      if (current && melody.engraving) link.href = `${this.url}/${link.dataset.format}?tempo=${find(".tempo").value}`;
      else link.removeAttribute("href");
    }
    for (const control of this.root.querySelectorAll(".correction .chosen")) control.hidden = !chosen;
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

  label(sign) {
    const { width, height, middleLines } = this.paper;
    const style = `left: ${(50 * (sign.left + sign.right)) / width}%; top: ${(100 * (middleLines[sign.staff] + LABEL_BELOW)) / height}%`;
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
