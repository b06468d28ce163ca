/** Edits wait in localStorage until the server has stored them, so they outlast a closed tab or a stopped server. */

import { checked, reach } from "../../shared/server.js";

/**
 * @typedef {object} Message The edits of one action on one page.
 * @property {number} page
 * @property {string} file
 * @property {string} author
 * @property {boolean} blind
 * @property {import("./editor.js").Edit[]} edits
 *
 * @typedef {object} Receipt What the server did with a message. One that is "waiting" has to be sent again.
 * @property {"stored" | "refused" | "waiting"} outcome
 * @property {string} note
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

export class Outbox {
  /** @type {Map<string, string>} Each waiting message's JSON by its name in the storage, oldest first. */
  #waiting = new Map();
  #clock = 0;
  #delivery = null;
  #attempt = Promise.withResolvers();
  /** The storage is full, so some edits would not outlast this tab. */
  unprotected = false;
  /** Why edits are waiting, if the last attempt failed. */
  problem = "";
  /** @type {(settled: Message[]) => void} */
  onNews = () => {};

  /** @param {string} base */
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
    addEventListener("beforeunload", (event) => this.unprotected && this.#waiting.size && event.preventDefault());
  }

  /** @returns {Message[]} */
  get messages() {
    return [...this.#waiting.values()].map((json) => JSON.parse(json));
  }

  get size() {
    return this.#waiting.size;
  }

  /** @returns {Record<string, Receipt>} What the server had to say about edits. It is kept until someone has read it. */
  get notices() {
    return JSON.parse(localStorage.getItem(`${this.base}/notices`)) ?? {};
  }

  forgetNotices() {
    localStorage.removeItem(`${this.base}/notices`);
  }

  /** @param {Message} message */
  put(message) {
    this.#clock = Math.max(this.#clock + 1, Date.now());
    const [name, json] = [`${this.prefix}${this.#clock}/${message.edits[0].key}`, JSON.stringify(message)];
    this.#waiting.set(name, json);
    try {
      localStorage.setItem(name, json);
    } catch {
      this.unprotected = true;
    }
    this.#deliver();
  }

  /** Resolves once nothing is waiting, or the server cannot take it. */
  async flush() {
    while (this.#waiting.size && !this.problem) await this.#attempt.promise;
  }

  #deliver() {
    this.#delivery ??= this.#deliverAll().finally(() => {
      this.#delivery = null;
      if (this.#waiting.size) this.#deliver();
    });
  }

  #adopt(leastAge = -Infinity) {
    for (const name of Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .sort()) {
      const json = localStorage.getItem(name);
      if (json && Date.now() - parseInt(name.slice(this.prefix.length)) > leastAge) this.#waiting.set(name, json);
    }
    if (this.#waiting.size) this.#deliver();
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
      const settled = await this.#send().catch((error) => {
        this.problem = error.message;
        return [];
      });
      this.#attempt.resolve(undefined);
      this.#attempt = Promise.withResolvers();
      this.onNews(settled);
      if (this.problem) await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }

  /** A message leaves the outbox only on a receipt that says it is stored or invalid. @returns {Promise<Message[]>} */
  async #send() {
    const { entries, body } = this.#batch(BATCH_BYTES);
    const response = await reach(`${this.base}/edits`, { method: "POST", body });
    if (response.headers.get("content-type") !== "application/json") await checked(response);
    /** @type {{receipts: Receipt[]}} */
    const { receipts } = await response.json();
    this.problem = receipts.find(({ outcome }) => outcome === "waiting")?.note ?? "";
    const settled = [];
    for (const [index, [name, json]] of entries.entries()) {
      const receipt = receipts[index];
      if (receipt.outcome === "waiting") continue;
      this.#waiting.delete(name);
      localStorage.removeItem(name);
      settled.push(JSON.parse(json));
      if (receipt.note) this.#keepNotice(receipt.outcome === "refused" ? name : receipt.note, receipt);
    }
    return settled;
  }

  #keepNotice(name, receipt) {
    localStorage.setItem(`${this.base}/notices`, JSON.stringify({ ...this.notices, [name]: receipt }));
  }
}
