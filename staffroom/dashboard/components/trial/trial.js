/** A round of the trial, and the running score. */

import { element } from "../shared/elements.js";

/** @import { Component } from "../shared/elements.js" */

/**
 * @typedef {{name: string, pictures: string[]}} Choice A class, with its examples.
 * @typedef {{title: string, score: [right: number, played: number], answer: string | null}} Contestant
 *
 * @typedef {object} Data What pages/notes/trial.py passes.
 * @property {string} query The picture to name.
 * @property {Choice[]} classes
 * @property {Contestant[]} players With their answers in the last round.
 * @property {{picture: string, truth: string} | null} last
 */

/**
 * Show the round and the scores. Choosing a class triggers "guess" with its name.
 * @param {Component<Data>} component
 */
export function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  /** @param {string} name */
  const choose = (name) => {
    // A second click would answer the next round unseen.
    for (const button of root.querySelectorAll("button")) button.disabled = true;
    setTriggerValue("guess", name);
  };
  /** @param {Choice} choice */
  const choice = ({ name, pictures }) =>
    element(
      "button.choice",
      { onclick: () => choose(name) },
      element("span.row", {}, ...pictures.map((src) => element("img", { src, alt: "" }))),
      element("strong", {}, name),
    );
  /** @param {Contestant} player */
  const player = ({ title, score: [right, played], answer }) => {
    const correct = answer === data.last?.truth;
    return element(
      answer ? `div.${correct ? "right" : "wrong"}` : "div",
      {},
      element("small", {}, title),
      element("b", {}, `${right} of ${played}`),
      answer && element("span", {}, `${correct ? "✓" : "✗"} ${answer}`),
    );
  };
  const last = data.last
    ? element(
        "div.last",
        {},
        element("img", { src: data.last.picture, alt: "", width: 64 }),
        element("p", {}, element("small", {}, "The last was "), element("strong", {}, data.last.truth)),
      )
    : element("div", {}, element("small", {}, "The machines see only the examples that you see."));
  root.replaceChildren(
    element(
      "div.table",
      {},
      element(
        "div.query",
        {},
        element("strong", {}, "Which is this?"),
        element("img", { src: data.query, alt: "The drawing to name" }),
      ),
      element(
        "div.query",
        {},
        element("span", {}, "Choose its class."),
        element("div.row.choices", {}, ...data.classes.map(choice)),
      ),
    ),
    element("div.scores", { role: "status" }, ...data.players.map(player), last),
  );
}
