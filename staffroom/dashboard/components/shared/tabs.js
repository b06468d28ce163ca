/** Reloads a browser's other tabs when its user changes, so that none goes on showing the last one's pages. */

const channel = new BroadcastChannel("staffroom");
/** @type {?string} */
let ownRole = null;
let leaving = false;

channel.onmessage = ({ data }) => (data.cleared || data.role !== ownRole) && location.reload();

/**
 * Tell the other tabs whose rights this one has. With `cleared`, every tab starts afresh.
 * @param {{data: {role: string, cleared?: boolean}}} component
 */
export function mount({ data: { role, cleared } }) {
  if (leaving) return;
  if (cleared || role !== ownRole) channel.postMessage({ role, cleared });
  ownRole = role;
  if (cleared) {
    leaving = true;
    location.reload();
  }
}
