/** Wiring the review's menus, buttons and keys, and its polling. */

import { element } from "../../shared/elements.js";
import { asTitle } from "../labels/labels.js";
import { defaultFilters } from "../labels/queue.js";
import { REPEATING, actionOf } from "./keys.js";
import { dismissConnectionDialog } from "./streamlit.js";

/** @import { Review } from "../review.js" */

/** How often the server is asked what others have changed. A judgement. */
const POLL_MILLISECONDS = 2000;
/** Where localStorage keeps the annotator's name. */
const AUTHOR_KEY = "staffroom/name";

/** While a new component loads, the last one lingers on screen. Aborting this stops it from hearing the keys too. */
let listening = new AbortController();

/** Fill in what depends on the workspace or on this browser. @param {Review} review */
export function buildControls(review) {
  const { data } = review;
  review.classes.build();
  for (const shape of data.rules.head_shapes) {
    const button = element("button.for-head", { ariaPressed: "false", title: "Its shape: Shift+S" }, asTitle(shape));
    Object.assign(button.dataset, { action: "shape", value: shape });
    review.part(".tools").append(button);
  }
  review.part(".prompt input").maxLength = data.rules.max_comment_length;
  Object.assign(review.part(".author"), { value: localStorage.getItem(AUTHOR_KEY) ?? "", placeholder: data.author });
  review.part(".blind").checked = Boolean(localStorage.getItem(`${data.base}/blind`));
}

/** Have the review hear its buttons, menus and keys, and start its polling. @param {Review} review */
export function listen(review) {
  listening.abort();
  listening = new AbortController();
  listenToButtons(review);
  listenToMenus(review);
  listenToDocument(review, listening);
  reportPresence(review, listening.signal);
  dismissConnectionDialog(review.root, listening.signal);
}

/** @param {Review} review */
function listenToButtons(review) {
  review.root.onclick = ({ target, detail: clicks }) => {
    /** @type {HTMLElement} */
    const button = /** @type {Element} */ (target).closest("button[data-action]");
    if (!button) return;
    const { action, value } = button.dataset;
    // After a mouse click, Enter should accept, not press the same button again.
    if (clicks) review.focus();
    if (clicks !== 2 || REPEATING.includes(action)) review.perform(action, value);
  };
}

/** @param {Review} review */
function listenToMenus(review) {
  const { view } = review;
  /** @param {string} selector @param {(value: string) => unknown} action */
  const onChange = (selector, action) => {
    const menu = review.part(selector);
    menu.onchange = () => {
      const { value } = menu;
      review.focus();
      review.run(() => action(value));
    };
  };
  for (const name of Object.keys(defaultFilters(review.vocabulary)))
    onChange(`select.${name}`, (value) => review.applyFilters({ [name]: value }));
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

/** Keep saying which page is open, until the review or its tab is left. @param {Review} review @param {AbortSignal} signal */
function reportPresence({ root, view, presence }, signal) {
  // A hidden tab still has its page open, but its timers may run only once a minute. A worker's keep their pace.
  const script = new Blob([`setInterval(() => postMessage(0), ${POLL_MILLISECONDS})`], { type: "text/javascript" });
  const clock = new Worker(URL.createObjectURL(script));
  clock.onmessage = () => view.page && root.isConnected && presence.report(view.page.id);
  addEventListener("pagehide", () => presence.leave(), { signal });
  signal.addEventListener("abort", () => {
    clock.terminate();
    presence.leave();
  });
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
        return new Option(`${title}${shown || pages.blind ? "" : ` · ${status}`}`, String(id), shown, shown);
      }),
    );
  if (pages.list.length) fill();
  await pages.refreshList().then(fill, () => {});
}
