/** Trading false boxes against misses, on one page or in its whole file. */

import { completeKinds } from "../labels/progress.js";
import { answerOf } from "./prompt.js";

/** @import { Review } from "../review.js" */

/** A sensitivity as it is shown, such as "+0.5". @param {number} value */
export const sensitivityInWords = (value) => (value ? `${value > 0 ? "+" : "−"}${Math.abs(value)}` : "normal");

/** Ask how readily the model should draw a box on the shown page, and have it look again. @param {Review} review */
export async function setSensitivity(review) {
  const { page } = review.view;
  const [slider, wholeFile] = [review.part(".sensitivity [type=range]"), review.part(".sensitivity [type=checkbox]")];
  slider.value = String(page.sensitivity);
  slider.oninput = () => (review.part(".sensitivity output").value = sensitivityInWords(Number(slider.value)));
  slider.oninput();
  wholeFile.checked = false;
  wholeFile.parentElement.hidden = page.pages_in_file < 2;
  review.part(".whole-file").textContent = `For all ${page.pages_in_file} pages of this file`;
  if (!(await answerOf(review, review.part(".sensitivity"), slider))) return;

  const { labelsWanted, classes } = review.queue;
  const unchecked = () =>
    [...page.labels.values()].filter(({ label, state }) => state === "proposed" && labelsWanted.has(label)).length;
  const before = unchecked();
  await review.whileLoading(page.set("sensitivity", { value: Number(slider.value), whole_file: wholeFile.checked }));
  const sentences = [
    `The page now has ${review.vocabulary.counted(unchecked(), "unchecked", classes)}, and had ${before}.`,
    completeKinds(page).size && "What is complete stays as it is.",
    wholeFile.checked && "The file’s other pages follow in the background.",
  ];
  review.say(sentences.filter(Boolean).join(" "));
}
