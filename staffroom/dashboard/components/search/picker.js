/** The page on which the example is drawn, or picked from the verified boxes. */

import { element } from "../shared/elements.js";
import { ask } from "../shared/server.js";

/** @import { Search } from "./search.js" */
/** @import { Box } from "./tiles.js" */

/** A drag of fewer pixels than this on the screen is a click. */
const CLICK = 4;
const ZOOM_STEP = 1.5;
const MOST_ZOOM = 8;
/** A page is first shown at least so large that a staff space has a third of its pixels, even on a phone. */
const LEAST_SCALE = 1 / 3;

export class Picker {
  /** The width and height of the page's picture, or nothing while it loads. @type {number[]} */
  #size;
  #zoom = 1;
  /** The verified box that each element shows. @type {Map<EventTarget, {id: number, label: string, shown: Box}>} */
  #verified = new Map();

  /** @param {Search} search */
  constructor(search) {
    this.search = search;
    const pages = search.part(".pages");
    /** @param {number} step */
    const turn = (step) => {
      pages.selectedIndex += step;
      pages.onchange();
    };
    pages.onchange = () => search.attempt(() => this.#open(Number(pages.value)));
    search.part(".previous").onclick = () => turn(-1);
    search.part(".next").onclick = () => turn(1);
    search.part(".smaller").onclick = () => this.#zoomBy(1 / ZOOM_STEP);
    search.part(".larger").onclick = () => this.#zoomBy(ZOOM_STEP);
    search.part(".paper").onpointerdown = (/** @type {PointerEvent} */ event) => this.#drag(event);
  }

  /** List the pages, and show one: this one if it is there, or else the first. @param {number} wanted */
  async show(wanted) {
    /** @type {{id: number, title: string}[]} */
    const pages = await ask(`${this.search.base}/pages`);
    const page = pages.find(({ id }) => id === wanted) ?? pages[0];
    this.search.part(".pages").replaceChildren(...pages.map(({ id, title }) => new Option(title, String(id))));
    if (!page) throw new Error("There are no pages. Add scores under Review.");
    this.search.part(".pages").value = page.id;
    await this.#open(page.id);
  }

  /** @param {number} page */
  async #open(page) {
    const { search } = this;
    const [pages, paper] = [search.part(".pages"), search.part(".paper")];
    search.part(".previous").disabled = pages.selectedIndex === 0;
    search.part(".next").disabled = pages.selectedIndex === pages.length - 1;
    search.remember({ page });
    paper.hidden = true;
    const { size, verified } = await search.waiting("Reading the page…", ask(search.addressOf(page)));
    if (page !== search.state.page) return;
    // The picture's size tells it from that of a page which has since been given another staff space.
    const picture = element("img", { src: `${search.addressOf(page)}/image?size=${size}`, alt: "", draggable: false });
    paper.querySelector("img").replaceWith(picture);
    paper.style.aspectRatio = size.join(" / ");
    this.#size = size;
    this.#verified.clear();
    for (const each of verified) {
      const box = element("div", { title: each.label });
      box.style.setProperty("--colour", search.classes.find(({ name }) => name === each.label)?.colour ?? "gray");
      this.#verified.set(this.#placed(box, each.shown), each);
    }
    // A small box inside a large one must be on top, to be clicked.
    const byArea = [...this.#verified].toSorted(([, a], [, b]) => b.shown[2] * b.shown[3] - a.shown[2] * a.shown[3]);
    search.part(".boxes").replaceChildren(...byArea.map(([box]) => box));
    search.part(".or-pick").hidden = !verified.length;
    paper.hidden = false;
    this.#zoom = Math.max(this.#zoom, (LEAST_SCALE * size[0]) / (search.part(".desk").clientWidth || size[0]));
    this.#zoomBy(1);
  }

  /** Zoom about the middle of what is shown. @param {number} factor */
  #zoomBy(factor) {
    const [desk, before] = [this.search.part(".desk"), this.#zoom];
    this.#zoom = Math.min(MOST_ZOOM, Math.max(1 / ZOOM_STEP ** 2, before * factor));
    const [x, y] = [desk.scrollLeft + desk.clientWidth / 2, desk.scrollTop + desk.clientHeight / 2];
    this.search.part(".paper").style.width = `${100 * this.#zoom}%`;
    desk.scrollTo((x * this.#zoom) / before - desk.clientWidth / 2, (y * this.#zoom) / before - desk.clientHeight / 2);
  }

  /** @param {HTMLElement} shown @param {Box} box In the picture's pixels. */
  #placed(shown, box) {
    const [left, top, width, height] = box.map((side, index) => `${(100 * side) / this.#size[index % 2]}%`);
    Object.assign(shown.style, { left, top, width, height });
    return shown;
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    if (start.button !== 0 || !start.isPrimary) return;
    const { search } = this;
    const [paper, drawn, page] = [search.part(".paper"), search.part(".drawn"), search.state.page];
    const [clicked, first] = [this.#verified.get(start.target), this.#pointOf(start)];
    /** @param {PointerEvent} event @returns {Box} */
    const boxTo = (event) => {
      const [x, y] = this.#pointOf(event);
      return [Math.min(x, first[0]), Math.min(y, first[1]), Math.abs(x - first[0]), Math.abs(y - first[1])];
    };
    const stop = () => {
      paper.onpointermove = paper.onpointerup = paper.onpointercancel = null;
      drawn.hidden = true;
    };
    paper.setPointerCapture(start.pointerId);
    paper.onpointercancel = stop;
    paper.onpointermove = (/** @type {PointerEvent} */ event) => (this.#placed(drawn, boxTo(event)).hidden = false);
    paper.onpointerup = (/** @type {PointerEvent} */ event) => {
      stop();
      const isClick = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < CLICK;
      if (isClick && !clicked) return search.say("Hold the button down, and drag a box around a sign.");
      const [address, query] = isClick ? ["picked", { symbol: clicked.id }] : ["drawn", { box: boxTo(event) }];
      search.attempt(async () => search.begin(await ask(`${search.addressOf(page)}/${address}`, query)));
    };
  }

  /** Where the pointer is in the picture, or at its edge. @param {PointerEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.search.part(".paper").getBoundingClientRect();
    const shares = [(clientX - left) / width, (clientY - top) / height];
    return shares.map((share, axis) => Math.min(1, Math.max(0, share)) * this.#size[axis]);
  }
}
