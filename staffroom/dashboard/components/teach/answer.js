/** The answer to a drawing, with the likeliest classes and the baselines. */

import { element, percent } from "../shared/elements.js";

/** @import { Component } from "../shared/elements.js" */

/**
 * @typedef {{label: string, probability: number}} Rank
 *
 * @typedef {object} Data What pages/notes/teach.py passes.
 * @property {string | null} label Null if the drawing is like none of the classes.
 * @property {Rank[]} ranking
 * @property {Record<string, [number, number]>} ranges For each class, how low and high its probability may be.
 * @property {Record<string, string>} baselines Each simpler method's answer.
 * @property {string | null} sample The picture of the sample that is asked until the user draws.
 */

const RANKS_SHOWN = 4;
const RIVALS = { siamese: "A Siamese CNN says", pixels: "Matching pixels says" };

/** Show the answer. A button triggers "teach" with its class. @param {Component<Data>} component */
export function mount({ data, parentElement, setTriggerValue }) {
  /** @param {Rank} rank */
  const rank = ({ label, probability }) => {
    const [low, high] = data.ranges[label];
    const spread = element("b", { style: `left: ${100 * low}%; width: ${100 * (high - low)}%` });
    const teach = { onclick: () => setTriggerValue("teach", label), ariaLabel: `Add the drawing to ${label}` };
    return element(
      "div.rank",
      {},
      element("span", { title: label }, label),
      element("span", { title: `${percent(low)} to ${percent(high)}` }, percent(probability)),
      element("button", teach, "It is this"),
      element("span.bar", {}, element("i", { style: `width: ${100 * probability}%` }), spread),
    );
  };
  /** @param {[string, string]} entry */
  const rival = ([name, words]) =>
    element("p", {}, element("small", {}, words), element("strong", {}, data.baselines[name]));
  const root = parentElement.querySelector(".root");
  root.classList.toggle("refused", !data.label);
  root.replaceChildren(
    element(
      "div.row",
      {},
      data.sample && element("img", { src: data.sample, alt: "The sample drawing", width: 64 }),
      element(
        "div.verdict",
        { role: "status" },
        element("small", {}, data.sample ? "Until you draw, this sample is asked. The DGPMN says" : "The DGPMN says"),
        element("strong", {}, data.label ?? "None of these"),
      ),
    ),
    ...data.ranking.slice(0, RANKS_SHOWN).map(rank),
    element(
      "small",
      {},
      "The DGPMN is a network that matches a drawing to your examples. The marks on a bar show how unsure it is.",
    ),
    element("div.rivals", {}, ...Object.entries(RIVALS).map(rival)),
  );
}
