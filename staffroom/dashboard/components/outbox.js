/** Edits wait in localStorage until the server has stored them, so they outlast a closed tab or a stopped server. */

const RETRY_MILLISECONDS = 1000;
const BATCH = 100;

export class Outbox {
  /**
   * @param {string} workspace
   * @param {string} url The page on screen. Edits to the workspace's other pages are delivered too.
   * @param {(labels: import("./editor.js").Label[] | null) => void} onNews
   */
  constructor(workspace, url, onNews) {
    this.prefix = `staffroom-edit/${workspace}/`;
    this.url = url;
    this.onNews = onNews;
    this.problem = "";
    this.busy = false;
    this.loaded = false;
    this.stale = true;
    this.clock = 0;
  }

  /** @returns {{item: string, url: string, edit: import("./editor.js").Label}[]} Oldest first. */
  waiting() {
    const items = Object.keys(localStorage).filter((item) => item.startsWith(this.prefix)).sort();
    return items.map((item) => ({ item, ...JSON.parse(localStorage.getItem(item)) })).filter(({ edit }) => edit);
  }

  /** @param {import("./editor.js").Label} edit */
  put(edit) {
    this.clock = Math.max(this.clock + 1, Date.now());
    localStorage.setItem(`${this.prefix}${this.clock}/${edit.revision}`, JSON.stringify({ url: this.url, edit }));
    this.deliver();
  }

  /** Fetch what other tabs have stored meanwhile. */
  refresh() {
    this.stale = true;
    this.deliver();
  }

  async deliver() {
    if (this.busy) return;
    this.busy = true;
    while (this.waiting().length || this.stale) {
      try {
        await this.#sendBatch();
      } catch (error) {
        this.problem = error instanceof TypeError ? "The server does not answer." : error.message;
        this.onNews(null);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
    this.busy = false;
  }

  async #sendBatch() {
    const waiting = this.waiting();
    const url = waiting[0]?.url ?? this.url;
    const batch = waiting.filter((entry) => entry.url === url).slice(0, BATCH);
    const body = JSON.stringify(batch.map(({ edit }) => edit));
    const response = await fetch(`${url}/labels`, { method: "POST", body, keepalive: true });
    const answer = await response.text();
    if (response.status >= 500 || (!response.ok && !batch.length)) throw new Error(answer);
    // What the server refuses for good would block every later edit.
    batch.forEach(({ item }) => localStorage.removeItem(item));
    this.problem = response.ok ? "" : answer;
    const ours = response.ok && url === this.url;
    this.loaded ||= ours;
    this.stale &&= !ours;
    this.onNews(ours ? JSON.parse(answer) : null);
  }
}
