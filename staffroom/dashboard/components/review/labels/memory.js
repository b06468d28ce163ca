/** What one tab remembers of its review, through a reload and a visit to the dashboard's other pages. */

/**
 * @typedef {object} Memory
 * @property {Partial<import("./queue.js").Filters>} filters
 * @property {number} [page]
 * @property {number} [symbol]
 * @property {string} [upload] The last upload that was shown.
 * @property {Record<string, import("./editor.js").History>} histories Of the main review, and of each blind one.
 */

/** @type {Map<string, Memory>} */
const memories = new Map();
const ACTIONS_KEPT = 200;

/** @param {string} base The workspace's address. @returns {Memory} Changes to it are remembered. */
export function memoryOf(base) {
  if (!memories.has(base)) {
    const name = `${base}/memory`;
    const memory = JSON.parse(sessionStorage.getItem(name)) ?? { filters: {}, histories: {} };
    sessionStorage.removeItem(name);
    addEventListener("pagehide", () => store(name, memory));
    memories.set(base, memory);
  }
  return memories.get(base);
}

/** @param {string} name @param {Memory} memory */
function store(name, memory) {
  for (const { done, undone } of Object.values(memory.histories)) {
    done.splice(0, done.length - ACTIONS_KEPT);
    undone.splice(0, undone.length - ACTIONS_KEPT);
  }
  try {
    sessionStorage.setItem(name, JSON.stringify(memory));
  } catch {
    // Many sheets can fill the storage. Only the undo is lost by that.
    sessionStorage.setItem(name, JSON.stringify({ ...memory, histories: {} }));
  }
}
