/** Making elements. Strings become text, so a user's words are never read as markup. */

/** @param {string} name A tag, with any classes after dots. @param {object} [properties] @param {...(Node|string|false)} children */
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), { className: classes.join(" ") }, properties);
  made.append(.../** @type {(Node|string)[]} */ (children.filter(Boolean)));
  return made;
}

/** @param {string} tag @param {object} attributes */
export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
