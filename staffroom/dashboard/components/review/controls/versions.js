/**
 * The buttons that settle a dispute. Each says what sets its version apart, and shows it on the page when pointed at.
 */

import { element } from "../../shared/elements.js";
import { authorOf, centre, inWords, linkInWords } from "../labels/labels.js";
import { isVerified } from "../labels/progress.js";

/** @import { Label } from "../labels/labels.js" */
/** @import { Page } from "../labels/page.js" */
/** @import { Review } from "../review.js" */

/** Show a button for each version of the selected label, if it is disputed. @param {Review} review */
export function showVersions(review) {
  const [list, { view }] = [review.part(".versions"), review];
  const versions = view.selected?.versions;
  if (list.shown === versions) return;
  list.shown = versions;
  /** @param {Label | null} version */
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
          onclick: () => review.run(() => view.selected?.versions === versions && review.decisions.keep(version)),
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

/** A version in words. @param {Label} version @param {Label[]} versions @param {Page} page */
function describe(version, versions, page) {
  const { label, box, state, comment } = version;
  const what = isVerified(version, page)
    ? [
        inWords(label),
        version.shape,
        `${box[2]} × ${box[3]} at ${box[0]}, ${box[1]}`,
        whichHead(version, versions, page) ?? linkInWords(version, page),
      ]
    : [state];
  return [...what, comment].filter(Boolean).join(" · ");
}

/**
 * Which note head this version is linked to, in words. Nothing unless the versions name different ones.
 * @param {Label} version @param {Label[]} versions @param {Page} page
 */
function whichHead(version, versions, page) {
  const own = page.headOf(version);
  const heads = new Set(versions.map((each) => page.headOf(each)).filter(Boolean));
  if (!own || heads.size < 2) return;
  if (heads.size > 2) return `linked to the note head at ${own.box[0]}, ${own.box[1]}`;
  const other = [...heads].find((head) => head !== own);
  const [[x, y], [otherX, otherY]] = [own, other].map(({ box }) => page.upright.shown(centre(box)));
  if (Math.abs(x - otherX) > Math.abs(y - otherY)) return `linked to the ${x < otherX ? "left" : "right"} note head`;
  return `linked to the ${y < otherY ? "upper" : "lower"} note head`;
}
