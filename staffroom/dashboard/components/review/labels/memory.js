/** What one tab remembers of its review, through a reload and a visit to the dashboard's other pages. */

/** @import { History } from "./editor.js" */
/** @import { Filters } from "./queue.js" */

/**
 * @typedef {object} Memory
 * @property {Partial<Filters>} filters
 * @property {number} [page]
 * @property {number} [symbol]
 * @property {string} [upload] The last upload that was shown.
 * @property {Record<string, History>} histories Of the main review, and of each blind one.
 */

/** @type {Map<string, Memory>} */
const memories = new Map();
/** How many actions can still be undone after a reload. A judgement. */
const ACTIONS_KEPT = 200;

/**
 * This tab's memory of a workspace. Whatever is changed in it is stored when the tab reloads or closes.
 * @param {string} base The workspace's address. @returns {Memory}
 */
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
