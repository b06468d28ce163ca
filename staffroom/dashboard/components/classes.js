/** The taught classes, with the attention that a drawing pays to each example. */

import { element, percent } from "./elements.js";

export function mount({ data, parentElement, setTriggerValue }) {
  const wish = (value, ariaLabel) => ({ onclick: () => setTriggerValue("wish", value), ariaLabel, title: ariaLabel });
  const example = ({ id, label, picture, attention }) =>
    element(
      "figure",
      { style: `--attention: ${percent(Math.sqrt(attention ?? 0))}` },
      element("img", { src: picture, alt: "" }),
      element("button", wish({ remove: [id] }, `Remove an example of ${label}`), "×"),
      element("small", {}, attention === undefined ? "\u00a0" : percent(attention)),
    );
  const card = ([label, examples]) =>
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
        element("button", wish({ remove: examples.map(({ id }) => id) }, `Remove the class ${label}`), "Remove"),
      ),
      element("div.row", {}, ...examples.map(example)),
    );
  const examples = data.examples.map((each, index) => ({ ...each, attention: data.attention?.[index] }));
  const classes = new Map(examples.map(({ label }) => [label, []]));
  for (const each of examples) classes.get(each.label).push(each);
  parentElement
    .querySelector(".root")
    .replaceChildren(
      element(
        "p",
        {},
        element("strong", {}, "Your classes. "),
        element("small", {}, "Under each example is the attention that the drawing pays to it."),
      ),
      element("div.row.cards", {}, ...[...classes].map(card)),
    );
}
