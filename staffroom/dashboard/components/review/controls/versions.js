/** The buttons that settle a dispute. Each says what sets its version apart, and shows it on the page when pointed at. */

import { element } from "../../shared/elements.js";
import { VERIFIED, authorOf, centre, inWords, isHead, linkInWords } from "../labels/labels.js";

/** @typedef {import("../labels/labels.js").Label} Label */

/** @param {import("../review.js").Review} review */
export function showVersions(review) {
  const [list, { view }] = [review.part(".versions"), review];
  const versions = view.selected?.versions;
  if (list.shown === versions) return;
  list.shown = versions;
  const preview = (version) => () => {
    view.previewed = version;
    view.repaint();
  };
  view.previewed = null;
  list.replaceChildren(
    ...(versions ?? []).map((version, index) => {
      const name = authorOf(version);
      const hasNamesake = versions.some((other) => other !== version && authorOf(other) === name);
      return element(
        "button",
        {
          onclick: () => review.run(() => view.selected?.versions === versions && view.keep(version)),
          onpointerenter: preview(version),
          onfocus: preview(version),
          onpointerleave: preview(null),
          onblur: preview(null),
        },
        element("strong", {}, `Keep ${name}’s${hasNamesake ? ` version ${index + 1}` : ""}`),
        element("small", {}, describe(version, versions, view.page)),
      );
    }),
  );
}

/** @param {Label} version @param {Label[]} versions @param {import("../labels/pages.js").Page} page */
function describe(version, versions, page) {
  const { label, box, state, comment } = version;
  const what = VERIFIED.includes(state)
    ? [
        inWords(label).toLowerCase(),
        `${box[2]} × ${box[3]} at ${box[0]}, ${box[1]}`,
        whichHead(version, versions, page) ?? linkInWords(version, page),
      ]
    : [state];
  return [...what, comment].filter(Boolean).join(" · ");
}

/** Nothing unless the versions name different note heads. @param {Label} version @param {Label[]} versions @param {import("../labels/pages.js").Page} page */
function whichHead(version, versions, page) {
  const headOf = (each) => page.labels.get(each.note_head);
  const [own, heads] = [headOf(version), new Set(versions.map(headOf).filter(isHead))];
  if (!heads.has(own) || heads.size < 2) return;
  if (heads.size > 2) return `tied to the note head at ${own.box[0]}, ${own.box[1]}`;
  const other = [...heads].find((head) => head !== own);
  const [[x, y], [otherX, otherY]] = [own, other].map(({ box }) => page.upright.shown(centre(box)));
  const side =
    Math.abs(x - otherX) > Math.abs(y - otherY) ? (x < otherX ? "left" : "right") : y < otherY ? "upper" : "lower";
  return `tied to the ${side} note head`;
}
