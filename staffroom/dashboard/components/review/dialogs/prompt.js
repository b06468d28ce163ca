/** The review's dialog for simple questions, and waiting for the answer to any dialog. */

/** @import { Review } from "../review.js" */

/**
 * Show a dialog, and wait until it is closed.
 * @param {Review} review @param {HTMLDialogElement} dialog @param {HTMLElement} focused
 * @returns {Promise<boolean>} Whether the user confirmed it.
 */
export function answerOf(review, dialog, focused) {
  dialog.returnValue = "";
  /** @type {HTMLElement} */ (dialog.querySelector(".cancel")).onclick = () => dialog.close();
  dialog.showModal();
  focused.focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      review.focus();
      resolve(Boolean(dialog.returnValue));
    };
  });
}

/**
 * Ask the user to confirm something, with a field to fill in if there is a `label` for it.
 * @param {Review} review @param {string} title
 * @returns {Promise<string | null>} The field's text, or null if the user cancels.
 */
export async function askUser(review, title, { text = "", label = "", value = "", type = "text", confirm = "Save" }) {
  const [dialog, field] = [review.part(".prompt"), review.part(".prompt input")];
  const words = { ".prompt h3": title, ".prompt p": text, ".prompt label span": label, ".prompt .primary": confirm };
  for (const [selector, textContent] of Object.entries(words)) review.part(selector).textContent = textContent;
  Object.assign(field, { type, value });
  field.parentElement.hidden = !label;
  const isConfirmed = await answerOf(review, dialog, label ? field : review.part(".prompt .primary"));
  return isConfirmed ? field.value.trim() : null;
}
