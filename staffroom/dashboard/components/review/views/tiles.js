/** The tiles of a sheet: each shows one crop, with its box and the buttons that correct it. */

import { element } from "../../shared/elements.js";
import { asTitle, centre } from "../labels/labels.js";
import { Upright } from "../labels/upright.js";

/** @import { Review } from "../review.js" */
/** @import { Item } from "./sheet.js" */

/** The range of the side of a square as large as a tile, in screen pixels. A judgement of what a glance can check. */
const [SMALLEST_TILE, LARGEST_TILE] = [55, 110];
const BOTTOM_MARGIN = 24;
const OUTLINE = "#0072b2";

/**
 * Choose the number of columns. One key accepts the whole sheet, so all of it should be in sight.
 * @param {HTMLElement} tiles The element that holds them. @param {Item[]} items Their crops all have one shape.
 */
export function fitTiles(tiles, items) {
  if (!items.length) return;
  const [, , across, down] = items[0].crop;
  const [heightPerWidth, widthPerSide] = [down / across, Math.sqrt(across / down)];
  const [width, height] = [tiles.clientWidth, innerHeight - tiles.getBoundingClientRect().top - BOTTOM_MARGIN];
  /** @param {number} columns */
  const heightWith = (columns) => Math.ceil(items.length / columns) * (width / columns) * heightPerWidth;
  let columns = Math.max(1, Math.floor(width / (LARGEST_TILE * widthPerSide)));
  while (heightWith(columns) > height && width / columns > SMALLEST_TILE * widthPerSide) columns += 1;
  tiles.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  tiles.style.setProperty("--tile-shape", `${across} / ${down}`);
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
    // Any other class's colour might be too pale, or pass for ink beside a bar line.
    outlineOf(item, vocabulary.standsAlone(sheet.label) ? OUTLINE : vocabulary.get(sheet.label).colour),
    item.label.key_signature && element("span.in-key", { title: "In a key signature" }, "key"),
    item.label.shape && element("span.in-key", { title: "Its shape" }, item.label.shape),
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

/** Small buttons for the other classes, or one that searches them, and one for no symbol. @param {Review} review @param {Item} item */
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
  const search = () => review.classes.askForClass("Set the class", (name) => review.perform("relabel", name, item));
  const others = vocabulary.classes.filter(({ name }) => name !== sheet.label);
  const fixes = vocabulary.isPlain
    ? others.map(({ name, glyph }) => button(glyph, asTitle(name), () => sheet.relabel(name, item)))
    : [button("…", "Another class", search)];
  return element(
    "span.fixes",
    {},
    ...fixes,
    button("∅", "No symbol", () => sheet.reject(item)),
  );
}
