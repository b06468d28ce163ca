/** The sheet of matches. */

import { element } from "../shared/elements.js";

/** @import { Search } from "./search.js" */

/** @typedef {[number, number, number, number]} Box */
/**
 * A place on a page, as the sheet shows it.
 * @typedef {object} Tile
 * @property {number} page
 * @property {string} title The page's.
 * @property {Box} box In the page's stored pixels.
 * @property {number[]} shares How much of the picture's width and height the box takes.
 * @property {string} [verified] The class of the verified box that is there already.
 * @property {string} [label] An example's class, if it was picked from the page's boxes.
 */

/** @param {Tile} tile */
export const keyOf = ({ page, box }) => `${page}/${box}`;

/** A tile's picture with its box. @param {Search} search @param {Tile} tile */
export function pictureOf(search, { page, box, shares, title, verified }) {
  const outline = element("div.outline");
  [outline.style.width, outline.style.height] = shares.map((share) => `${100 * share}%`);
  const image = element("img", { src: `${search.addressOf(page)}/tile?box=${box}`, alt: "", draggable: false });
  const badge = verified && element("span.badge", { title: `Verified as ${verified}` }, `✓ ${verified}`);
  return element("div.picture", { title }, image, outline, badge);
}

export class Tiles {
  /** In the order in which they are shown. @type {Tile[]} */
  shown = [];
  /** Kept for as long as a tile is shown, so that its picture is not fetched again. @type {Map<string, HTMLElement>} */
  #elements = new Map();

  /** @param {Search} search */
  constructor(search) {
    this.search = search;
    this.grid = search.part(".tiles");
  }

  /** How many tiles there are up to the end of this one's row. @param {Tile} tile */
  countThroughRowOf(tile) {
    const columns = getComputedStyle(this.grid).gridTemplateColumns.split(" ").length;
    return (Math.floor(this.shown.indexOf(tile) / columns) + 1) * columns;
  }

  /** @param {Tile[]} tiles */
  show(tiles) {
    this.shown = tiles;
    const kept = (/** @type {Tile} */ tile) => this.#elements.get(keyOf(tile)) ?? this.#made(tile);
    this.#elements = new Map(tiles.map((tile) => [keyOf(tile), kept(tile)]));
    // Tiles that stay where they are are not touched, and so keep the keyboard's focus.
    const wanted = [...this.#elements.values()];
    const first = wanted.findIndex((each, index) => each !== this.grid.children[index]);
    const same = first < 0 ? wanted.length : first;
    for (const each of [...this.grid.children].slice(same)) each.remove();
    this.grid.append(...wanted.slice(same));
    this.showTicks();
  }

  showTicks() {
    const ticks = new Map(this.search.state.ticks.map((tick) => [keyOf(tick), tick.right]));
    for (const [key, made] of this.#elements) {
      made.dataset.tick = String(ticks.get(key));
      made.querySelector(".right").ariaPressed = String(ticks.get(key) === true);
      made.querySelector(".wrong").ariaPressed = String(ticks.get(key) === false);
    }
  }

  /** @param {Tile} tile */
  #made(tile) {
    /** @param {boolean} right */
    const ticking = (right) => (/** @type {MouseEvent} */ event) => {
      const index = this.shown.findIndex((each) => keyOf(each) === keyOf(tile));
      this.search.tick(this.shown[index], right, event.shiftKey ? this.shown.slice(0, index) : []);
    };
    const address = new URL("accidentals", document.baseURI);
    address.searchParams.set("page", String(tile.page));
    if (new URLSearchParams(location.search).has("samples")) address.searchParams.set("samples", "1");
    const link = { href: address, target: "_blank", title: `Open ${tile.title} in the review`, tabIndex: -1 };
    const verdicts = element(
      "div.verdicts",
      {},
      element("button.right", { ariaLabel: "Right", onclick: ticking(true) }, "✓"),
      element("a", link, `p. ${tile.page}`),
      element("button.wrong", { ariaLabel: "Wrong", onclick: ticking(false) }, "✕"),
    );
    return element("div.tile", {}, Object.assign(pictureOf(this.search, tile), { onclick: ticking(true) }), verdicts);
  }
}
