/** Asking the workspace's routes. */

/** The status of a page that was removed, or never there. */
export const GONE = 410;

/** @param {string} url @param {RequestInit} [options] @returns {Promise<Response>} Whatever its status. */
export function reach(url, options = {}) {
  return fetch(url, options).catch(() => {
    throw new Error("The server does not answer.");
  });
}

/** Throws an error with the server's words and its `status`, unless all went well. @param {Response} response */
export async function checked(response) {
  if (response.ok) return response;
  // A proxy in front of a stopped server answers with a web page.
  const isOurs = response.headers.get("content-type")?.startsWith("text/plain") && response.status !== 500;
  const message = isOurs ? await response.text() : `The server failed (status ${response.status}).`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** @param {string} url @param {object} [query] @param {RequestInit} [options] */
export async function ask(url, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const response = await reach(`${url}?${new URLSearchParams(given)}`, options);
  return (await checked(response)).json();
}
