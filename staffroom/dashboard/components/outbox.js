/** Edits wait in localStorage until the server has stored them, so they outlast a closed tab or a stopped server. */

import { ask } from "./server.js";

/**
 * @typedef {object} Message The edits of one action on one page.
 * @property {number} page
 * @property {string} file
 * @property {string} author
 * @property {boolean} blind
 * @property {object[]} edits
 */

const RETRY_MILLISECONDS = 1000;
/** Browsers let a request outlive its tab only up to 64 kB. */
const LASTING_BYTES = 60_000;
const BATCH_BYTES = 500_000;

const outboxes = new Map();

/** One for each workspace, which goes on delivering on any page of the dashboard. @param {string} base */
export function outboxOf(base) {
  if (!outboxes.has(base)) outboxes.set(base, new Outbox(base));
  return outboxes.get(base);
}

export const mount = ({ data }) => outboxOf(data.base);

class Outbox {
  /** @type {Map<string, string>} Each waiting message's JSON by its name in the storage, oldest first. */
  #waiting = new Map();
  #clock = 0;
  #delivery = null;
  #unprotected = false;
  problem = "";
  /** @type {(stored: Message[], refusals: string[]) => void} */
  onNews = () => {};

  constructor(base) {
    this.base = base;
    this.prefix = `${base}/outbox/`;
    this.#adopt();
    // Another tab may close with edits that it could not deliver.
    setInterval(() => this.#adopt(5 * RETRY_MILLISECONDS), 5 * RETRY_MILLISECONDS);
    addEventListener(
      "pagehide",
      () => this.#waiting.size && navigator.sendBeacon(`${base}/edits`, this.#batch(LASTING_BYTES).body),
    );
    addEventListener("beforeunload", (event) => this.#unprotected && this.#waiting.size && event.preventDefault());
  }

  /** @returns {Message[]} */
  get messages() {
    return [...this.#waiting.values()].map((json) => JSON.parse(json));
  }

  get size() {
    return this.#waiting.size;
  }

  /** @param {Message} message */
  put(message) {
    this.#clock = Math.max(this.#clock + 1, Date.now());
    const [name, json] = [`${this.prefix}${this.#clock}/${message.edits[0].key}`, JSON.stringify(message)];
    this.#waiting.set(name, json);
    try {
      localStorage.setItem(name, json);
    } catch {
      this.#unprotected = true;
    }
    this.deliver();
  }

  /** Resolves once nothing is waiting. */
  deliver() {
    return (this.#delivery ??= this.#deliverAll().finally(() => {
      this.#delivery = null;
      if (this.#waiting.size) this.deliver();
    }));
  }

  #adopt(leastAge = -Infinity) {
    for (const name of Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .sort()) {
      const json = localStorage.getItem(name);
      if (json && Date.now() - parseInt(name.slice(this.prefix.length)) > leastAge) this.#waiting.set(name, json);
    }
    if (this.#waiting.size) this.deliver();
  }

  #batch(bytes) {
    const entries = [];
    for (const entry of this.#waiting) {
      if ((bytes -= entry[1].length) < 0 && entries.length) break;
      entries.push(entry);
    }
    return { entries, body: `[${entries.map(([, json]) => json)}]` };
  }

  async #deliverAll() {
    while (this.#waiting.size) {
      const { entries, body } = this.#batch(BATCH_BYTES);
      try {
        const { refused } = await ask(`${this.base}/edits`, {}, { method: "POST", body });
        // What the server refuses for good would block every later edit.
        for (const [name] of entries) {
          this.#waiting.delete(name);
          localStorage.removeItem(name);
        }
        this.problem = "";
        this.onNews(
          entries.map(([, json]) => JSON.parse(json)),
          refused,
        );
      } catch (error) {
        this.problem = error.message;
        this.onNews([], []);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  }
}
