/** The review component: buttons, keys and the side panel, around an editor and two viewports. */

import { Editor, NOTE_HEAD, centre } from "./editor.js";
import { listenToPointer } from "./pointer.js";
import { Viewport } from "./viewport.js";

const KEYS = {
  a: "accept", enter: "accept", x: "reject", delete: "reject", backspace: "reject", n: "add", r: "redraw", t: "tie",
  k: "key", z: "undo", arrowleft: "previous", arrowright: "next", "+": "zoomIn", "=": "zoomIn", "-": "zoomOut",
};
const HINTS = {
  add: "Drag around the missed symbol. Esc cancels.",
  redraw: "Drag the new box. Esc cancels.",
  tie: "Click the note head. Esc cancels.",
};
const SMALLEST_STAFF_SPACE = 9;

/** While a page loads, the last one lingers on screen. It must not hear the keys too. */
let newest = null;

const inWords = (label) => label[0].toUpperCase() + label.slice(1).replace("_", " ");

/** Streamlit calls this on every rerun; a page and run get a new element. */
export function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".review");
  if (root.review) return;
  newest = root;
  root.review = new Review(root, data);
}

export class Review {
  /** @param {HTMLElement} root @param {object} page */
  constructor(root, page) {
    Object.assign(this, { root, page, tool: null, draft: null, newLabel: "sharp", frame: 0, started: false });
    const image = Object.assign(new Image(), { src: `${page.url}/image`, onload: () => this.repaint() });
    this.editor = new Editor(page, () => this.#update());
    this.viewport = new Viewport(this.#part(".page"), page, image);
    this.crop = new Viewport(this.#part(".crop"), page, image);
    this.viewport.scale = Math.max(this.viewport.size[0] / page.width, SMALLEST_STAFF_SPACE / page.staffSpace);
    this.#listen(this.#actions());
    listenToPointer(this);
    new ResizeObserver(() => { this.viewport.pan(0, 0); this.repaint(); }).observe(this.viewport.canvas);
    this.#update();
  }

  /** @param {"add" | "redraw" | "tie" | null} tool */
  useTool(tool) {
    this.tool = tool === this.tool ? null : tool;
    this.#update();
  }

  /** @param {import("./editor.js").Box} box */
  finishBox(box) {
    if (this.tool === "add") this.editor.add(box, this.newLabel);
    else this.editor.correct({ box });
    this.useTool(null);
  }

  repaint() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.viewport.paint(this.editor, this.draft);
      if (this.editor.selected) this.crop.show(centre(this.editor.selected.box), 24 / this.page.staffSpace);
      this.crop.paint(this.editor, null, true);
    });
  }

  #part(selector) {
    return this.root.querySelector(selector);
  }

  #actions() {
    const { editor, viewport } = this;
    const following = (action) => () => {
      this.tool = null;
      action();
      if (editor.selected) viewport.follow(editor.selected.box);
    };
    const actions = {
      accept: following(() => editor.accept()),
      reject: following(() => editor.reject()),
      previous: following(() => editor.step(-1)),
      next: following(() => editor.step(1)),
      undo: following(() => editor.undo()),
      key: () => editor.toggleKey(),
      add: () => this.useTool("add"),
      redraw: () => this.useTool("redraw"),
      tie: () => this.useTool("tie"),
      zoomIn: () => viewport.zoom(1.5),
      zoomOut: () => viewport.zoom(1 / 1.5),
      fit: () => viewport.zoom(0),
    };
    const [head, ...accidentals] = Object.keys(this.page.colours);
    [...accidentals, head].forEach((label, index) => {
      const button = document.createElement("button");
      button.append(`${inWords(label)} `, Object.assign(document.createElement("kbd"), { textContent: index + 1 }));
      button.style.setProperty("--colour", this.page.colours[label]);
      button.dataset.action = KEYS[index + 1] = label;
      this.#part(".classes").append(button);
      actions[label] = () => {
        if (this.tool === "add" || !editor.selected) this.newLabel = label;
        else editor.relabel(label);
      };
    });
    return actions;
  }

  #listen(actions) {
    for (const button of this.root.querySelectorAll("button")) {
      button.onclick = (event) => {
        actions[button.dataset.action]();
        // After a mouse click, Enter should accept, not press the same button again.
        if (event.detail) this.root.focus({ preventScroll: true });
        this.#update();
      };
    }
    this.#part(".heads").onchange = ({ target }) => {
      this.editor.withHeads = target.checked;
      this.#update();
    };
    const leaving = new AbortController();
    const whileShown = (target, type, listener) => target.addEventListener(type, (event) => {
      if (this.root.isConnected && this.root === newest) listener(event);
      else leaving.abort();
    }, { signal: leaving.signal, capture: true });
    whileShown(window, "focus", ({ target }) => target === window && this.editor.outbox.refresh());
    whileShown(document, "keydown", (event) => {
      const [target] = event.composedPath();
      if (target.matches("input:not([type=checkbox]), textarea, [role=option], [role=listbox]")) return;
      const key = event.key.toLowerCase();
      const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && (key !== "z" || event.shiftKey);
      if (key === "escape") this.useTool(null);
      if (!KEYS[key] || shortcut || (key === "enter" && target.matches("button, a"))) return;
      event.preventDefault();
      event.stopPropagation();
      this.#part(`[data-action="${KEYS[key]}"]`).click();
    });
  }

  #update() {
    const { editor } = this;
    if (editor.outbox.loaded && !this.started) {
      this.started = true;
      editor.step(1);
      if (editor.selected) this.viewport.follow(editor.selected.box);
      if (!document.activeElement?.matches("input:not([role=combobox])")) this.root.focus({ preventScroll: true });
    }
    const { selected } = editor;
    const has = { symbol: selected, accidental: selected && selected.label !== NOTE_HEAD, history: editor.history.length };
    const pressed = [this.tool, this.tool === "add" || !selected ? this.newLabel : selected.label, selected?.key_signature && "key"];
    for (const button of this.root.querySelectorAll("button")) {
      button.disabled = Boolean(button.dataset.needs) && !has[button.dataset.needs];
      if (pressed.includes(button.dataset.action)) button.ariaPressed = "true";
      else button.removeAttribute("aria-pressed");
    }
    this.viewport.canvas.classList.toggle("drawing", Boolean(this.tool));
    this.#showText();
    this.repaint();
  }

  #showText() {
    const { selected, labels, outbox, withHeads } = this.editor;
    const hint = HINTS[this.tool] ?? (outbox.problem && `${outbox.problem} Unsaved edits stay in this browser.`);
    Object.assign(this.#part(".hint"), { hidden: !hint, textContent: hint });
    const unsaved = outbox.waiting().length;
    this.#part(".saving").textContent = unsaved ? `${unsaved} unsaved` : outbox.loaded && !outbox.problem ? "✓ Saved" : "";
    this.#part(".saving").classList.toggle("waiting", Boolean(unsaved && outbox.problem));
    if (!outbox.loaded) return;
    const counted = this.editor.visible.filter(({ label }) => withHeads || label !== NOTE_HEAD);
    const checked = counted.filter(({ state }) => state !== "proposed").length;
    this.#part(".progress").textContent = `${checked} of ${counted.length} ${withHeads ? "symbols" : "accidentals"} checked`;
    this.#part("progress").value = checked / (counted.length || 1);
    this.#part(".name").textContent = selected ? inWords(selected.label) : "No box selected";
    this.#part(".about").textContent = selected ? describe(selected, labels) : "Click a box, or press →.";
  }
}

function describe({ label, state, score, key_signature, note_head }, labels) {
  const status = { proposed: `Proposed, score ${score.toFixed(2)}`, rejected: "Deleted" }[state] ?? inWords(state);
  if (label === NOTE_HEAD) return status;
  const tied = note_head === "nearest" || (labels.get(note_head)?.label === NOTE_HEAD && labels.get(note_head).state !== "rejected");
  return `${status} · ${key_signature ? "in a key signature" : tied ? "tied to a note head" : "no note head"}`;
}
