/** The review's one dialog for questions. */

/** @import { Review } from "../review.js" */

/**
 * Ask the user to confirm something, with a field to fill in if there is a `label` for it.
 * @param {Review} review @param {string} title
 * @returns {Promise<string | null>} The field's text, or null if the user cancels.
 */
export function askUser(review, title, { text = "", label = "", value = "", type = "text", confirm = "Save" }) {
  const [dialog, field] = [review.part(".prompt"), review.part(".prompt input")];
  const words = { ".prompt h3": title, ".prompt p": text, ".prompt label span": label, ".prompt .primary": confirm };
  for (const [selector, textContent] of Object.entries(words)) review.part(selector).textContent = textContent;
  Object.assign(field, { type, value });
  field.parentElement.hidden = !label;
  dialog.returnValue = "";
  dialog.showModal();
  (label ? field : review.part(".prompt .primary")).focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      review.root.focus({ preventScroll: true });
      resolve(dialog.returnValue ? field.value.trim() : null);
    };
  });
}
