/** The tab's address: what a link asks the review to show, and what a reload or a bookmark comes back to. */

import { ALL } from "../labels/vocabulary.js";

/** @import { Review } from "../review.js" */

/** Open what a link asks for, or else go on where this tab, or this browser, left off. @param {Review} review */
export function resume(review) {
  const { memory, data } = review;
  const query = new URLSearchParams(location.search);
  /** @param {string} name */
  const numberIn = (name) => (/^\d{1,16}$/.test(query.get(name)) ? Number(query.get(name)) : undefined);
  const last = Number(localStorage.getItem(`${data.base}/page`)) || data.page;
  const [page, symbol] = [numberIn("page") ?? last, numberIn("symbol")];
  const sheet = review.vocabulary.nameNow(query.get("sheet"));
  if (query.has("symbol") || query.has("unsure")) review.part(".blind").checked = false;
  review.startOver();
  if (review.showUpload(data.upload)) return;
  const isResumed = page === memory.page && !query.has("symbol");
  if (query.has("page") && !isResumed) review.leaveQueue();
  const selected = isResumed ? memory.symbol : symbol;
  if (query.has("unsure")) review.run(() => review.showSetAside(ALL));
  else if (sheet && !review.pages.blind)
    review.run(() => review.showSheet(sheet).then(() => review.view.open(page, selected).catch(() => {})));
  else review.run(() => review.showPageOrAnother(page, selected));
}

/** Write what is shown into the tab's address. @param {Review} review */
export function rememberPlace({ root, view, mode, sheet }) {
  if (!root.isConnected) return;
  const url = new URL(location.href);
  for (const name of ["symbol", "unsure", "sheet"]) url.searchParams.delete(name);
  if (view.page) url.searchParams.set("page", String(view.page.id));
  if (mode === "sheet") url.searchParams.set("sheet", sheet.label);
  if (url.href !== location.href) history.replaceState(history.state, "", url);
}

/** Go to the tab Search, with the selected box as its example. @param {Review} review */
export async function showSearch({ view, outbox }) {
  // The box may have been drawn a moment ago.
  await outbox.flush();
  if (outbox.size) throw new Error("The search has to wait until your edits are saved.");
  const url = new URL(`search${location.search}`, location.href);
  url.searchParams.set("page", String(view.page.id));
  url.searchParams.set("symbol", String(view.selectedId));
  location.assign(url);
}
