/** Asking the workspace's routes. */

/** @param {string} url @param {object} [query] @param {RequestInit} [options] */
export async function ask(url, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const response = await fetch(`${url}?${new URLSearchParams(given)}`, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}
