/** Painting a page and its boxes. Shape and line tell the states apart, and a sign the classes: colour only helps. */

import { NOTE_HEAD, SIGNS, centre, isHead } from "./labels.js";

const INK = "#1b2430";
const STATE_COLOURS = { rejected: "#8a8f98", unsure: "#a06a00", disputed: "#b0307f" };
const STATE_SIGNS = { suspected: "?", unsure: "?", disputed: "≠" };
const DASHES = { proposed: [4, 2], suspected: [1.5, 2.5] };

export class Painter {
  /** @param {import("./viewport.js").Viewport} viewport @param {Record<string, string>} colours */
  constructor(viewport, colours) {
    Object.assign(this, { viewport, colours, context: viewport.canvas.getContext("2d") });
  }

  /**
   * @param {import("./labels.js").Label[]} labels
   * @param {{selected?: import("./labels.js").Label, draft?: number[], wanted?: Function, handles?: boolean}} options
   */
  paint(labels, { selected, draft, wanted = () => true, handles = false }) {
    const { context, viewport } = this;
    const { canvas, page, scale } = viewport;
    const [width, height] = viewport.size.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    if (!page?.loaded || !(handles || selected)) return;
    const zoom = scale * devicePixelRatio;
    context.setTransform(zoom, 0, 0, zoom, -viewport.x * zoom, -viewport.y * zoom);
    context.drawImage(page.pictureFor(zoom), 0, 0, page.width, page.height);
    // A veil over the ink lets the boxes stand out.
    context.fillStyle = "rgb(255 255 255 / 0.3)";
    if (handles) context.fillRect(0, 0, page.width, page.height);
    const seen = labels.filter((label) => label.id !== selected?.id && viewport.sees(label.box));
    const groups = Map.groupBy(seen, (label) => `${wanted(label)} ${label.label} ${label.state}`);
    for (const group of groups.values()) this.#paintAlike(group, wanted(group[0]) ? 2 : 1);
    if (selected) this.#paintSelected(selected, handles);
    if (draft) this.#stroke((path) => path.rect(...draft), this.colours.sharp, 2);
  }

  #stroke(trace, colour, width, dashes = []) {
    const { context, viewport } = this;
    context.strokeStyle = context.fillStyle = colour;
    context.lineWidth = width / viewport.scale;
    context.setLineDash(dashes.map((length) => length / viewport.scale));
    context.beginPath();
    trace(context);
    context.stroke();
  }

  /** Labels of one class and state share a path, which keeps a page of thousands quick. */
  #paintAlike(labels, width, tinted = width > 1) {
    const { context } = this;
    const { page, scale } = this.viewport;
    const [{ label, state }] = labels;
    const colour = STATE_COLOURS[state] ?? this.colours[label];
    const staffSpace = scale * page.staffSpace;
    const quiet = width === 1;
    // The line lies outside the box, so that it hides no thin stem.
    const out = width / 2 / scale;
    width = Math.max(1, width * Math.min(1, staffSpace / 14));
    this.#stroke(
      (path) =>
        labels.forEach(({ box: [x, y, across, down] }) =>
          path.rect(x - out, y - out, across + 2 * out, down + 2 * out),
        ),
      colour,
      width,
      staffSpace < 6 ? [] : DASHES[state],
    );
    if (tinted && !DASHES[state]) {
      context.globalAlpha = 0.28;
      context.fill();
      context.globalAlpha = 1;
    }
    this.#stroke(
      (path) =>
        labels.forEach(({ box: [x, y, across, down], note_head }) => {
          const head = page.labels.get(note_head);
          if (state !== "rejected" && !isHead(head)) return;
          path.moveTo(...(state === "rejected" ? [x, y + down] : [x + across, y + down / 2]));
          path.lineTo(...(state === "rejected" ? [x + across, y] : centre(head.box)));
        }),
      colour,
      Math.min(width, 1.5),
    );
    if (state === "rejected" || quiet || (label === NOTE_HEAD && !STATE_SIGNS[state])) return;
    context.font = `bold ${12 / scale}px sans-serif`;
    for (const {
      box: [x, y],
      key_signature,
    } of staffSpace > 13 || ["unsure", "disputed"].includes(state) ? labels : []) {
      context.fillText(SIGNS[label] + (key_signature ? "k" : "") + (STATE_SIGNS[state] ?? ""), x, y - 3 / scale);
    }
  }

  #paintSelected(selected, handles) {
    const { context } = this;
    const { scale, page } = this.viewport;
    const [x, y, width, height] = selected.box;
    if (handles) {
      const reach = Math.hypot(width, height) / 2 + Math.max(0.7 * page.staffSpace, 12 / scale);
      this.#stroke((path) => path.arc(...centre(selected.box), reach, 0, 2 * Math.PI), "rgb(240 200 0 / 0.55)", 6);
    }
    const head = page.labels.get(selected.note_head);
    if (isHead(head) && selected.state !== "rejected")
      this.#stroke((path) => path.rect(...head.box), this.colours[NOTE_HEAD], 2);
    for (const version of selected.versions ?? []) this.#paintAlike([version], 2, false);
    this.#paintAlike([selected], 2.5, false);
    const side = Math.min(5 / scale, 0.35 * page.staffSpace);
    for (const left of handles ? [x - side, x + width] : []) {
      for (const top of [y - side, y + height]) {
        this.#stroke((path) => path.rect(left, top, side, side), "#fff", 2);
        context.fillStyle = INK;
        context.fill();
      }
    }
  }
}
