/** The tiles of a sheet: each shows one crop, with its box and the buttons that correct it. */

import { element } from "../../shared/elements.js";
import { asTitle, centre } from "../labels/labels.js";
import { Upright } from "../labels/upright.js";

/** @import { Review } from "../review.js" */
/** @import { Item } from "./sheet.js" */

/** The range of a tile's width, in screen pixels. A judgement of what can be checked at a glance. */
const [SMALLEST_TILE, LARGEST_TILE] = [60, 120];
/** As in review.css. */
const HEIGHT_PER_WIDTH = 5 / 6;
const BOTTOM_MARGIN = 24;

/**
 * Choose the number of columns. One key accepts the whole sheet, so all of it should be in sight.
 * @param {HTMLElement} tiles The element that holds them.
 */
export function fitTiles(tiles) {
  const [width, height] = [tiles.clientWidth, innerHeight - tiles.getBoundingClientRect().top - BOTTOM_MARGIN];
  /** @param {number} columns */
  const heightWith = (columns) => Math.ceil(tiles.childElementCount / columns) * (width / columns) * HEIGHT_PER_WIDTH;
  let columns = Math.max(1, Math.floor(width / LARGEST_TILE));
  while (heightWith(columns) > height && width / columns > SMALLEST_TILE) columns += 1;
  tiles.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
}

/**
 * The tile for one crop. A click marks it as wrong, and a double click opens its page.
 * @param {Review} review @param {Item} item
 */
export function tileOf(review, item) {
  const { sheet, vocabulary } = review;
  const toggle = () => review.run(() => sheet.toggleWrong(item));
  const point = () => (sheet.current = item);
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    toggle();
  };
  return element(
    "div.tile",
    {
      role: "button",
      tabIndex: 0,
      title: item.page.title,
      ariaLabel: `${asTitle(sheet.label)} on ${item.page.title}`,
      onclick: toggle,
      ondblclick: () => review.run(() => review.showPage(item.page.id, item.label.id)),
      onpointerenter: point,
      onfocus: point,
      onkeydown,
    },
    item.image,
    outlineOf(item, vocabulary.get(sheet.label).colour),
    item.label.key_signature && element("span.in-key", { title: "In a key signature" }, "key"),
    fixesOf(review, item),
  );
}

/** The label's box, laid over its crop. @param {Item} item @param {string} colour */
function outlineOf({ crop: [left, top, width, height], label: { box }, upright: posture }, colour) {
  const upright = new Upright(posture);
  const [x, y] = upright.shown(centre(box));
  const [across, down] = [box[2], box[3] * upright.stretch];
  const shares = {
    left: (x - across / 2 - left) / width,
    top: (y - down / 2 - top) / height,
    width: across / width,
    height: down / height,
  };
  const outline = element("span.outline");
  for (const [side, share] of Object.entries(shares)) outline.style.setProperty(side, `${100 * share}%`);
  Object.assign(outline.style, { rotate: `${-upright.turn}deg`, outlineColor: colour });
  return outline;
}

/** A small button for each other class, and one for no symbol. @param {Review} review @param {Item} item */
function fixesOf(review, item) {
  const { sheet, vocabulary } = review;
  /** @param {string} text @param {string} title @param {() => void} action */
  const button = (text, title, action) => {
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      event.stopPropagation();
      review.run(action);
    };
    return element("button", { title, tabIndex: -1, onclick }, text);
  };
  const others = vocabulary.classes.filter(({ name }) => name !== sheet.label);
  return element(
    "span.fixes",
    {},
    ...others.map(({ name, glyph }) => button(glyph, asTitle(name), () => sheet.relabel(name, item))),
    button("∅", "No symbol", () => sheet.reject(item)),
  );
}
