/** Asking for the staff space of a page on which the model measured it wrongly. */

import { ask } from "../../shared/server.js";
import { askUser } from "./prompt.js";

/** @import { Review } from "../review.js" */

/** Ask the user for the shown page's staff space, and have the model look again. @param {Review} review */
export async function setStaffSpace(review) {
  const { page } = review.view;
  const measured = page.given_staff_space
    ? await review.whileLoading(ask(`${page.url}/measured-staff-space`))
    : page.run?.staff_space;
  const found = measured ? `It measures ${measured.toFixed(1)} on this page.` : "None was found on this page.";
  const text = `Pixels from one staff line to the next. ${found} Leave it empty to have it measured. The model then looks again, and decisions stay.`;
  const value = await askUser(review, "Staff space", {
    text,
    label: "Pixels",
    type: "number",
    value: String(page.given_staff_space ?? ""),
  });
  if (value !== null) await review.whileLoading(page.set("staff-space", value ? Number(value) : null));
}
