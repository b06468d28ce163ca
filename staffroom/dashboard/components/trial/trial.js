/** A round of the trial, and the running score. */

import { element } from "../shared/elements.js";

export function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const choose = (name) => {
    // A second click would answer the next round unseen.
    for (const button of root.querySelectorAll("button")) button.disabled = true;
    setTriggerValue("guess", name);
  };
  const choice = ({ name, pictures }) =>
    element(
      "button.choice",
      { onclick: () => choose(name) },
      element("span.row", {}, ...pictures.map((src) => element("img", { src, alt: "" }))),
      element("strong", {}, name),
    );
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
