/** Telling the workspace which page this tab has open, so that nobody else is given it as a free one. */

import { ask } from "../../shared/server.js";
import { newKey } from "./editor.js";

/** How often an open page is reported again. It must be well within the lease in core/workspace/review/presence.py. */
const RENEW_MILLISECONDS = 10_000;

/** One tab's hold on the page that it shows. */
export class Presence {
  /** @type {string[]} The names of the other people who had the reported page open. */
  others = [];
  /** @type {number | undefined} The page that was last reported. */
  page;
  #reported = 0;
  #reportedAs = "";
  /** While a free page loads, reporting the one on the screen would give the new one away. */
  #isMoving = false;
  /** @type {Promise<unknown>} Requests go one by one, so that none about an earlier page overtakes a later one. */
  #turn = Promise.resolve();

  /** @param {string} base The workspace's address. @param {() => string} author */
  constructor(base, author) {
    this.url = `${base}/visits/${newKey()}`;
    this.author = author;
  }

  /** Say that a page is open, unless that was said a moment ago. A failure is made good next time. @param {number} page */
  async report(page) {
    if (this.#isMoving) return;
    const isNews = page !== this.page || this.author() !== this.#reportedAs;
    if (!isNews && Date.now() - this.#reported < RENEW_MILLISECONDS) return;
    if (page !== this.page) this.others = [];
    [this.page, this.#reported, this.#reportedAs] = [page, Date.now(), this.author()];
    try {
      const others = await this.#post("open", { page });
      if (page === this.page) this.others = others;
    } catch {
      this.#reported = 0;
    }
  }

  /**
   * Take the next free page, and have it shown.
   * @param {number} page The one that is open now.
   * @param {string[] | undefined} kinds For which it should be unfinished.
   * @param {(page: number) => Promise<void>} show
   * @returns {Promise<string>} Why there is none, if so.
   */
  async moveToFreePage(page, kinds, show) {
    this.#isMoving = true;
    try {
      const free = await this.#post("next-free", { page, kinds });
      if (free.page === null) return free.reason;
      [this.page, this.others, this.#reported] = [free.page, [], 0];
      await show(free.page);
      return "";
    } finally {
      this.#isMoving = false;
    }
  }

  /** Give the page up. This also works while the tab closes. */
  leave() {
    if (this.page !== undefined) navigator.sendBeacon(`${this.url}/leave`);
    this.page = undefined;
  }

  /** @param {string} route @param {object} content */
  #post(route, content) {
    const body = JSON.stringify({ ...content, author: this.author().toWellFormed() });
    const answer = this.#turn.then(() => ask(`${this.url}/${route}`, {}, { method: "POST", body }));
    this.#turn = answer.catch(() => {});
    return answer;
  }
}
