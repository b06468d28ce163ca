/** Choosing one of many classes by typing part of its name. */

import { element } from "../../shared/elements.js";

/** @import { SignClass } from "../labels/vocabulary.js" */
/** @import { Review } from "../review.js" */

/**
 * @typedef {{name: string, title: string, sign?: SignClass, tag?: string, note?: string}} Choice A class, a kind
 *   or "all".
 */

/** How many matches are listed. A judgement: whoever needs a later one types another letter. */
const MOST_LISTED = 40;

/** A text without the letter case, accents and underscores that nobody wants to type. @param {string} text */
const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .replace(/[\s_-]+/g, " ")
    .trim()
    .toLowerCase();

/**
 * The choices that have every typed word in their titles. The very name comes first, then those that begin with what
 * was typed, then those with a word that does. Otherwise they keep their order.
 * @template {{title: string}} T @param {T[]} choices @param {string} typed
 */
export function matching(choices, typed) {
  const query = plain(typed);
  const words = query.split(" ");
  /** @param {string} title */
  const rank = (title) => [title === query, title.startsWith(query), title.includes(` ${query}`), true].indexOf(true);
  return choices
    .map((choice) => ({ choice, title: plain(choice.title) }))
    .filter(({ title }) => words.every((word) => title.includes(word)))
    .sort((a, b) => rank(a.title) - rank(b.title))
    .map(({ choice }) => choice);
}

/**
 * Show the search box. `onChoice` is called at once, so that the very next key already acts on its result.
 * @param {Review} review @param {string} title @param {Choice[]} choices @param {(name: string) => void} onChoice
 */
export function pick(review, title, choices, onChoice) {
  const [dialog, field, list] = [".picker", ".picker input", ".picker ul"].map((selector) => review.part(selector));
  /** @type {Choice[]} */
  let listed = [];
  let position = 0;

  /** @param {Choice} choice */
  function choose({ name }) {
    dialog.close();
    review.focus();
    onChoice(name);
  }

  /** @param {number} index */
  function point(index) {
    position = index;
    [...list.children].forEach((row, each) => (row.ariaSelected = String(each === index)));
    field.ariaActiveDescendantElement = list.children[index] ?? null;
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function search() {
    const found = matching(choices, field.value);
    listed = found.slice(0, MOST_LISTED);
    list.replaceChildren(...listed.map((choice) => rowOf(choice, () => choose(choice))));
    const more = found.length > listed.length ? `${found.length - listed.length} more: type to narrow the list.` : "";
    review.part(".picker p").textContent = found.length ? more : "No class has that name. Add one under Classes.";
    point(0);
  }

  field.oninput = search;
  /** @param {KeyboardEvent} event */
  field.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!listed.length) return;
    if (step) point((position + step + listed.length) % listed.length);
    else choose(listed[position]);
  };
  /** @param {MouseEvent} event */
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.onclose = () => review.focus();
  review.part(".picker h3").textContent = title;
  field.value = "";
  dialog.showModal();
  search();
}

/** @param {Choice} choice @param {() => void} onclick */
function rowOf({ title, sign, tag, note }, onclick) {
  const row = element(
    "li",
    { role: "option", onclick },
    element("span.title", {}, title),
    note && element("small", {}, note),
    element("span.tag", { ariaHidden: "true" }, tag),
    sign?.key && element("kbd", {}, sign.key.toUpperCase()),
  );
  if (sign) row.style.setProperty("--colour", sign.colour);
  return row;
}
