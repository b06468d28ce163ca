/** The taught classes, with the attention that a drawing pays to each example. */

import { element, percent } from "../shared/elements.js";

/** @import { Component } from "../shared/elements.js" */

/**
 * @typedef {{id: number, picture: string, attention: number | null}} Example
 * @typedef {{label: string, ids: number[], examples: Example[]}} Card One class. It may show only some of its examples.
 * @typedef {{classes: Card[], canTeach: boolean}} Data What pages/notes/teach.py passes.
 */

/**
 * Show a card for each class. Its buttons trigger "wish" with the change that they ask for.
 * @param {Component<Data>} component
 */
export function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  // Drawing a hundred pictures anew takes longer than the answer does.
  const drawn = new Map([...root.querySelectorAll("img")].map((image) => [image.dataset.example, image]));
  /** @param {number} id @param {string} src */
  const image = (id, src) => {
    const earlier = drawn.get(String(id));
    const shown = earlier?.getAttribute("src") === src ? earlier : element("img", { src, alt: "" });
    shown.dataset.example = String(id);
    return shown;
  };
  /** The properties of a button that asks for a change. @param {object} value @param {string} ariaLabel */
  const wish = (value, ariaLabel) => ({ onclick: () => setTriggerValue("wish", value), ariaLabel, title: ariaLabel });
  /** @param {string} label @param {Example} example */
  const example = (label, { id, picture, attention }) =>
    element(
      "figure",
      { style: `--attention: ${percent(Math.sqrt(attention ?? 0))}` },
      image(id, picture),
      element("button", wish({ remove: [id] }, `Remove an example of ${label}`), "×"),
      element("small", {}, attention === null ? "\u00a0" : percent(attention)),
    );
  /** @param {string} label @param {number[]} ids */
  const rename = (label, ids) => {
    const name = prompt("A new name for this class", label);
    if (name?.trim() && name !== label) setTriggerValue("wish", { remove: ids, name });
  };
  /** @param {Card} card */
  const card = ({ label, ids, examples }) =>
    element(
      "section.card",
      {},
      element(
        "header",
        {},
        element("strong", {}, label),
        element(
          "button",
          { ...wish({ teach: label }, `Teach the drawing as ${label}`), disabled: !data.canTeach },
          "+ Drawing",
        ),
        element("button", { ariaLabel: `Rename the class ${label}`, onclick: () => rename(label, ids) }, "Rename"),
        element("button", wish({ remove: ids }, `Remove the class ${label}`), "Remove"),
      ),
      element(
        "div.row",
        {},
        ...examples.map((each) => example(label, each)),
        ids.length > examples.length && `and ${ids.length - examples.length} more`,
      ),
    );
  root.replaceChildren(
    element(
      "p",
      {},
      element("strong", {}, "Your classes. "),
      element("small", {}, "Under each example is the attention that the drawing pays to it."),
    ),
    element("div.row.cards", {}, ...data.classes.map(card)),
  );
}
