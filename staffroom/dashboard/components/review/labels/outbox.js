/** Edits wait in localStorage until the server has stored them, so they outlast a closed tab or a stopped server. */

import { checked, reach } from "../../shared/server.js";

/** @import { Edit } from "./editor.js" */

/**
 * @typedef {object} Message The edits of one action on one page.
 * @property {number} page
 * @property {string} file
 * @property {string} author
 * @property {boolean} blind
 * @property {Edit[]} edits
 *
 * @typedef {object} Receipt What the server did with a message. One that is "waiting" has to be sent again.
 * @property {"stored" | "refused" | "waiting"} outcome
 * @property {string} note
 */

/** The pause after a failed delivery. A judgement. */
const RETRY_MILLISECONDS = 1000;
/**
 * Another tab's message that has waited this long is taken to be abandoned. A judgement: sending it twice is harmless.
 */
const ABANDONED_MILLISECONDS = 5000;
/** Browsers let a request outlive its tab only up to 64 kB. */
const LASTING_BYTES = 60_000;
/** The most that one request carries, unless a single message is larger. A judgement. */
const BATCH_BYTES = 500_000;

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** The workspace's one outbox, which goes on delivering on any page of the dashboard. @param {string} base */
export function outboxOf(base) {
  if (!outboxes.has(base)) outboxes.set(base, new Outbox(base));
  return outboxes.get(base);
}

/** Start delivering what earlier tabs left behind. Streamlit calls this. @param {{data: {base: string}}} component */
export const mount = ({ data }) => outboxOf(data.base);

/**
 * Delivers messages to the server in order, and tries again until it has a receipt for each.
 *
 * A message waits in localStorage under "BASE/outbox/TIME/KEY". Users may hold messages that an earlier release left
 * there, so that name and the message's form must stay readable.
 */
export class Outbox {
  /** @type {Map<string, string>} Each waiting message's JSON by its name in the storage, oldest first. */
  #waiting = new Map();
  /** The time in the last name. It never repeats, so the names sort in the order of their messages. */
  #clock = 0;
  /** @type {Promise<void> | null} The delivery that is under way. */
  #delivery = null;
  /** Resolves when the present attempt to send has ended. */
  #attempt = Promise.withResolvers();
  /** The storage is full, so some edits would not outlast this tab. */
  unprotected = false;
  /** Why edits are waiting, if the last attempt failed. */
  problem = "";
  /** @type {(settled: Message[]) => void} Called after each attempt, with the messages that no longer wait. */
  onNews = () => {};

  /** @param {string} base The workspace's address. */
  constructor(base) {
    this.base = base;
    this.prefix = `${base}/outbox/`;
    this.#adopt();
    // Another tab may close with edits that it could not deliver.
    setInterval(() => this.#adopt(ABANDONED_MILLISECONDS), ABANDONED_MILLISECONDS);
    addEventListener(
      "pagehide",
      () => this.#waiting.size && navigator.sendBeacon(`${base}/edits`, this.#batch(LASTING_BYTES).body),
    );
    addEventListener("beforeunload", (event) => this.unprotected && this.#waiting.size && event.preventDefault());
  }

  /** The waiting messages, oldest first. @returns {Message[]} */
  get messages() {
    return [...this.#waiting.values()].map((json) => JSON.parse(json));
  }

  /** How many messages wait. */
  get size() {
    return this.#waiting.size;
  }

  /** What the server had to say about edits, kept until someone has read it. @returns {Record<string, Receipt>} */
  get notices() {
    return JSON.parse(localStorage.getItem(`${this.base}/notices`)) ?? {};
  }

  /** Drop the notices, once the user has read them. */
  forgetNotices() {
    localStorage.removeItem(`${this.base}/notices`);
  }

  /** Keep a message safe, and start delivering it. @param {Message} message */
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

  /** Take over the stored messages that are older than this many milliseconds. */
  #adopt(leastAge = -Infinity) {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    for (const name of names.sort()) {
      const json = localStorage.getItem(name);
      const age = Date.now() - parseInt(name.slice(this.prefix.length));
      if (json && age > leastAge) this.#waiting.set(name, json);
    }
    if (this.#waiting.size) this.#deliver();
  }

  /** The oldest messages that fit in a request, and at least one. @param {number} bytes */
  #batch(bytes) {
    const entries = [];
    for (const entry of this.#waiting) {
      bytes -= entry[1].length;
      if (bytes < 0 && entries.length) break;
      entries.push(entry);
    }
    return { entries, body: `[${entries.map(([, json]) => json)}]` };
  }

  async #deliverAll() {
    while (this.#waiting.size) {
      /** @type {Message[]} */
      let settled = [];
      try {
        settled = await this.#send();
      } catch (error) {
        this.problem = error.message;
      }
      this.#attempt.resolve(undefined);
      this.#attempt = Promise.withResolvers();
      this.onNews(settled);
      if (this.problem) await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }

  /**
   * Send one batch, and return the messages that it settled: those whose receipt says that they are stored or invalid.
   * @returns {Promise<Message[]>}
   */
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
      // Each refusal counts, but any other remark is kept only once.
      if (receipt.note) this.#keepNotice(receipt.outcome === "refused" ? name : receipt.note, receipt);
    }
    return settled;
  }

  /** @param {string} name @param {Receipt} receipt */
  #keepNotice(name, receipt) {
    localStorage.setItem(`${this.base}/notices`, JSON.stringify({ ...this.notices, [name]: receipt }));
  }
}
