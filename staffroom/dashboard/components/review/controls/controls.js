/** Wiring the review's menus, buttons and keys, and its polling. */

import { element } from "../../shared/elements.js";
import { asTitle, inWords } from "../labels/labels.js";
import { defaultFilters } from "../labels/queue.js";
import { REPEATING, actionOf, helpTable } from "./keys.js";
import { dismissConnectionDialog } from "./streamlit.js";

/** @import { Review } from "../review.js" */

/** How often the server is asked what others have changed. A judgement. */
const POLL_MILLISECONDS = 2000;
/** Where localStorage keeps the annotator's name. */
const AUTHOR_KEY = "staffroom/name";

/** While a new component loads, the last one lingers on screen. Aborting this stops it from hearing the keys too. */
let listening = new AbortController();

/**
 * Fill in what depends on the vocabulary or on this browser, and return all buttons that perform an action.
 * @param {Review} review @returns {HTMLButtonElement[]}
 */
export function buildControls(review) {
  const { data, root, vocabulary } = review;
  buildKindControls(review);
  for (const { name, key, colour } of vocabulary.classes) {
    const button = element("button", { ariaPressed: "false" }, asTitle(name), key && element("kbd", {}, key));
    button.style.setProperty("--colour", colour);
    Object.assign(button.dataset, { action: "relabel", label: name });
    review.part(".class-buttons").append(button);
    for (const menu of ["select.classes", ".sheet-class"]) review.part(menu).add(new Option(`${asTitle(name)}s`, name));
  }
  review.part(".help form").prepend(helpTable(vocabulary));
  review.part(".prompt input").maxLength = data.rules.max_comment_length;
  Object.assign(review.part(".author"), { value: localStorage.getItem(AUTHOR_KEY) ?? "", placeholder: data.author });
  review.part(".blind").checked = Boolean(localStorage.getItem(`${data.base}/blind`));
  return [...root.querySelectorAll("button")].filter(({ dataset }) => dataset.action);
}

/** Name the kinds in the menu of classes, and on the buttons that complete a page. @param {Review} review */
function buildKindControls(review) {
  const { kinds, mainKind } = review.vocabulary;
  // A kind with a single class would only repeat that class's own entry.
  const listed = kinds.filter((kind) => kind === mainKind || review.vocabulary.namesOfKind(kind).length > 1);
  review.part("select.classes").prepend(...listed.map((kind) => new Option(asTitle(kind), kind)));
  review.part(".main-kind").textContent = asTitle(mainKind);
  const others = kinds.slice(1).map(inWords).join(" and ");
  Object.assign(review.part(".other-kinds"), { textContent: others && `${asTitle(others)} too`, hidden: !others });
}

/** Have the review hear its buttons, menus and keys, and start its polling. @param {Review} review */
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
      const { action, label } = button.dataset;
      // After a mouse click, Enter should accept, not press the same button again.
      if (clicks) review.root.focus({ preventScroll: true });
      if (clicks !== 2 || REPEATING.includes(action)) review.perform(action, label);
    };
  review.part(".prompt .cancel").onclick = () => review.part(".prompt").close();
}

/** @param {Review} review */
function listenToMenus(review) {
  const { view } = review;
  /** @param {string} selector @param {(value: string) => unknown} action */
  const onChange = (selector, action) => {
    const menu = review.part(selector);
    menu.onchange = () => {
      const { value } = menu;
      review.root.focus({ preventScroll: true });
      review.run(() => action(value));
    };
  };
  for (const name of Object.keys(defaultFilters(review.vocabulary)))
    onChange(`select.${name}`, (value) => {
      review.setFilters({ [name]: value });
      view.select(null);
      return view.page && view.step(1);
    });
  onChange(".pages", (id) => view.open(Number(id)));
  onChange(".sheet-class", (label) => review.showSheet(label));
  onChange(".author", (name) => localStorage.setItem(AUTHOR_KEY, name));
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
  /**
   * Stops all listening once the review has left the screen.
   * @param {(event: any) => unknown} listener @returns {(event?: Event) => unknown}
   */
  const whileShown = (listener) => (event) => (root.isConnected ? listener(event) : controller.abort());
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key === " " && event.composedPath()[0] === root) {
      view.holdingSpace = true;
      event.preventDefault();
    }
    const action = !root.querySelector("dialog[open]") && actionOf(event, review.vocabulary);
    if (!action) return;
    const [name, ...parameters] = action;
    if (name !== "cancel") {
      event.preventDefault();
      event.stopPropagation();
    }
    if (name !== "ignore") review.perform(name, ...parameters);
  };
  /** @param {KeyboardEvent} event */
  const onKeyUp = ({ key }) => key === " " && (view.holdingSpace = false);
  document.addEventListener("keydown", whileShown(onKeyDown), options);
  document.addEventListener("keyup", whileShown(onKeyUp), options);

  /** @type {Promise<void> | null} */
  let polling = null;
  const poll = whileShown(() => {
    if (!document.hidden) polling ??= review.poll().finally(() => (polling = null));
  });
  const timer = setInterval(poll, POLL_MILLISECONDS);
  for (const type of ["visibilitychange", "focus"]) addEventListener(type, poll, options);
  controller.signal.addEventListener("abort", () => clearInterval(timer));
}

/**
 * Fill the menu of pages. It waits until someone reaches for it, as thousands of options would slow every page turn.
 * @param {Review} review
 */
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
