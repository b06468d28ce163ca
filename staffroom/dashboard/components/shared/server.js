/** Asking the workspace's routes. */

/** The status of a page that was removed, or never there. */
export const GONE = 410;

/**
 * Fetch a response, whatever its status. If none comes, the error says so in words for the user.
 * @param {string} url @param {RequestInit} [options]
 */
export function reach(url, options = {}) {
  return fetch(url, options).catch(() => {
    throw new Error("The server does not answer.");
  });
}

/**
 * The response, if all went well. Otherwise this throws an error with the server's words and its `status`.
 * @param {Response} response
 */
export async function checked(response) {
  if (response.ok) return response;
  // A proxy in front of a stopped server answers with a web page.
  const isOurs = response.headers.get("content-type")?.startsWith("text/plain") && response.status !== 500;
  const message = isOurs ? await response.text() : `The server failed (status ${response.status}).`;
  throw Object.assign(new Error(message), { status: response.status });
}

/**
 * Fetch a route's answer as JSON. Parameters of the query that have no value are left out.
 * @param {string} url @param {object} [query] @param {RequestInit} [options]
 */
export async function ask(url, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const response = await reach(`${url}?${new URLSearchParams(given)}`, options);
  return (await checked(response)).json();
}
