/** Making elements. Strings become text, so a user's words are never read as markup. */

/**
 * What Streamlit passes to a component's `mount`, on every rerun.
 * @template Data
 * @typedef {object} Component
 * @property {Data} data What the page passed in Python.
 * @property {ParentNode} parentElement Holds the component's HTML.
 * @property {(event: string, value: unknown) => void} setTriggerValue Reruns the page, and hands it the value.
 */

/**
 * A new HTML element. A child that is false, empty or missing is left out.
 * @param {string} name A tag, with any classes after dots, such as "div.row".
 * @param {object} [properties] @param {...(Node|string|false)} children
 */
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), { className: classes.join(" ") }, properties);
  made.append(.../** @type {(Node|string)[]} */ (children.filter(Boolean)));
  return made;
}

/** A new SVG element. @param {string} tag @param {object} attributes */
export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** A share from 0 to 1 as a whole percentage. @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;
