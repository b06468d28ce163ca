/** Wiring the review's menus, buttons and keys, and its polling. */

import { element } from "../../shared/elements.js";
import { REPEATING, actionOf, helpTable } from "./keys.js";
import { CLASSES, inWords } from "../labels/labels.js";
import { DEFAULT_FILTERS } from "../labels/queue.js";
import { dismissConnectionDialog } from "./streamlit.js";

/** @typedef {import("../review.js").Review} Review */

const POLL_MILLISECONDS = 2000;
const NAME = "staffroom/name";

/** While a new component loads, the last one lingers on screen. Aborting this stops it from hearing the keys too. */
let listening = new AbortController();

/** @param {Review} review @returns {HTMLButtonElement[]} The buttons that perform an action. */
export function buildControls(review) {
  const { data, root } = review;
  CLASSES.forEach((name, index) => {
    const button = element("button", { ariaPressed: "false" }, inWords(name), element("kbd", {}, String(index + 1)));
    button.style.setProperty("--colour", data.colours[name]);
    button.dataset.action = name;
    review.part(".class-buttons").append(button);
    for (const select of ["select.classes", ".sheet-class"])
      review.part(select).add(new Option(`${inWords(name)}s`, name));
  });
  review.part(".help form").prepend(helpTable());
  Object.assign(review.part(".author"), { value: localStorage.getItem(NAME) ?? "", placeholder: data.author });
  review.part(".blind").checked = Boolean(localStorage.getItem(`${data.base}/blind`));
  return [...root.querySelectorAll("button")].filter(({ dataset }) => dataset.action);
}

/** @param {Review} review */
export function listen(review) {
  listening.abort();
  listening = new AbortController();
  listenToButtons(review);
  listenToMenus(review);
  listenToDocument(review, listening);
  dismissConnectionDialog(review.root, listening.signal);
}

/** @param {Review} review */
function listenToButtons(review) {
  for (const button of review.buttons)
    button.onclick = ({ detail: clicks }) => {
      const { action } = button.dataset;
      // After a mouse click, Enter should accept, not press the same button again.
      if (clicks) review.root.focus({ preventScroll: true });
      if (clicks !== 2 || REPEATING.includes(action)) review.perform(action);
    };
  review.part(".prompt .cancel").onclick = () => review.part(".prompt").close();
}

/** @param {Review} review */
function listenToMenus(review) {
  const { view } = review;
  const onChange = (selector, action) =>
    (review.part(selector).onchange = ({ target: { value } }) => {
      review.root.focus({ preventScroll: true });
      review.run(() => action(value));
    });
  for (const name of Object.keys(DEFAULT_FILTERS))
    onChange(`select.${name}`, (value) => {
      review.setFilters({ [name]: value });
      view.select(null);
      return view.page && view.step(1);
    });
  onChange(".pages", (id) => view.open(Number(id)));
  onChange(".sheet-class", (label) => review.showSheet(label));
  onChange(".author", (name) => localStorage.setItem(NAME, name));
  onChange(".blind", () => {
    const id = view.page?.id ?? review.data.page;
    view.close();
    review.startOver();
    return review.showPageOrAnother(id);
  });
  review.part(".pages").onpointerenter = review.part(".pages").onfocus = () => listPages(review);
}

/** @param {Review} review @param {AbortController} controller */
function listenToDocument(review, controller) {
  const { root, view } = review;
  const options = { signal: controller.signal, capture: true };
  const whileShown = (listener) => (event) => (root.isConnected ? listener(event) : controller.abort());
  const onKeyDown = (event) => {
    if (event.key === " " && event.composedPath()[0] === root) {
      view.holdingSpace = true;
      event.preventDefault();
    }
    const action = !root.querySelector("dialog[open]") && actionOf(event);
    if (!action) return;
    const [name, ...parameters] = action;
    if (name !== "cancel") {
      event.preventDefault();
      event.stopPropagation();
    }
    if (name !== "ignore") review.perform(name, ...parameters);
  };
  const onKeyUp = ({ key }) => key === " " && (view.holdingSpace = false);
  document.addEventListener("keydown", whileShown(onKeyDown), options);
  document.addEventListener("keyup", whileShown(onKeyUp), options);

  let polling = null;
  const poll = whileShown(() => {
    if (!document.hidden) polling ??= review.poll().finally(() => (polling = null));
  });
  const timer = setInterval(poll, POLL_MILLISECONDS);
  for (const type of ["visibilitychange", "focus"]) addEventListener(type, poll, options);
  controller.signal.addEventListener("abort", () => clearInterval(timer));
}

/** Thousands of options would slow every page turn, so the list is filled when someone reaches for it. @param {Review} review */
async function listPages(review) {
  const { pages, view } = review;
  const fill = () =>
    review.part(".pages").replaceChildren(
      ...pages.list.map(({ id, title, status }) => {
        const shown = id === view.page?.id;
        return new Option(`${id}. ${title}${shown || pages.blind ? "" : ` · ${status}`}`, String(id), shown, shown);
      }),
    );
  if (pages.list.length) fill();
  await pages.refreshList().then(fill, () => {});
}
