/** Staves to write on with a mouse, a pen or a finger. Lengths are in staff spaces. */

import { shape } from "../shared/elements.js";

const ERASER = 0.6;
const LEAST_STAVES = 1;
const NARROWEST = 32;
const PIXELS_FOR_A_FINGER = 18;

export class Paper {
  erasing = false;
  /** @type {(points: number[][]) => void} */
  onStroke = () => {};
  /** @type {(indices: number[]) => void} */
  onErase = () => {};
  #strokes = [];
  #current = null;
  #penSeen = false;

  /** @param {SVGSVGElement} svg @param {number} widest @param {number[]} middleLines */
  constructor(svg, widest, middleLines) {
    this.svg = svg;
    this.widest = widest;
    this.middleLines = middleLines;
    this.ink = svg.querySelector(".ink");
    svg.onpointerdown = (event) => this.#start(event);
    svg.onpointermove = (event) => this.#move(event);
    svg.onpointerup = svg.onpointercancel = (event) => this.#end(event);
  }

  /** After the window has changed. True if the staves have too. */
  fit() {
    if (this.#current || this.#fittingWidth() === this.width) return false;
    this.show(this.#strokes);
    return true;
  }

  /** A narrow screen gets shorter and so larger staves, unless something is written beyond them. */
  #fittingWidth() {
    const room = Math.max(NARROWEST, Math.floor(this.svg.clientWidth / PIXELS_FOR_A_FINGER));
    return room >= this.widest || this.#strokes.some(({ points: [[x]] }) => x > room + 1) ? this.widest : room;
  }

  #rule() {
    this.width = this.#fittingWidth();
    const line = (y, kind) => shape("line", { x1: 1, x2: this.width - 1, y1: y, y2: y, class: kind });
    const offsets = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
    const lines = this.middleLines.flatMap((middle) =>
      offsets.map((by) => line(middle + by, Math.abs(by) > 2 ? "ledger" : "")),
    );
    this.svg.querySelector(".staves").replaceChildren(...lines);
  }

  /** One more staff appears as each fills. @param {{points: number[][]}[]} strokes */
  show(strokes) {
    this.#strokes = strokes;
    this.#rule();
    const pitch = this.middleLines[1] - this.middleLines[0];
    const reach = strokes.map(({ points: [[x, y]] }) => Math.floor(y / pitch) + (x > 0.7 * this.width ? 2 : 1));
    this.height = pitch * Math.min(this.middleLines.length, Math.max(LEAST_STAVES, ...reach));
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
    this.ink.replaceChildren(
      ...strokes.map(({ points }) => trace(points)),
      ...(this.#current ? [this.#current.line] : []),
    );
  }

  /** @param {string} kind A class for these strokes alone. @param {number[]} indices */
  mark(kind, indices) {
    [...this.ink.children].forEach((line, index) => line.classList.toggle(kind, indices.includes(index)));
  }

  #start(event) {
    // A hand that rests on the glass while its pen writes is no stroke.
    this.#penSeen ||= event.pointerType === "pen";
    if (this.#current?.type === "touch" && event.pointerType === "pen") this.#drop();
    if (this.#current || ![0, 5].includes(event.button) || (this.#penSeen && event.pointerType === "touch")) return;
    this.svg.setPointerCapture(event.pointerId);
    const erasing = this.erasing || event.button === 5;
    this.#current = {
      id: event.pointerId,
      type: event.pointerType,
      points: [],
      line: trace([]),
      erasing,
      hit: new Set(),
    };
    this.ink.append(this.#current.line);
    this.#move(event);
  }

  #move(event) {
    if (event.pointerId !== this.#current?.id) return;
    const { points, line, erasing, hit } = this.#current;
    const toPaper = this.svg.getScreenCTM().inverse();
    const events = event.getCoalescedEvents?.() ?? [];
    for (const { clientX, clientY } of events.length ? events : [event]) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPaper);
      points.push([x, y].map((value) => Math.round(100 * value) / 100));
    }
    if (!erasing) return line.setAttribute("points", [...points, points.at(-1)].join(" "));
    const rubbed = points.slice(-1 - Math.max(1, events.length));
    this.#strokes.forEach((stroke, index) => {
      if (!touches(stroke.points, rubbed)) return;
      hit.add(index);
      /** @type {SVGElement} */ (this.ink.children[index]).style.opacity = "0.15";
    });
  }

  #end(event) {
    if (event.pointerId !== this.#current?.id) return;
    const { points, erasing, hit } = this.#drop();
    if (!erasing) this.onStroke(points);
    else if (hit.size) this.onErase([...hit]);
  }

  #drop() {
    const current = this.#current;
    current.line.remove();
    this.#current = null;
    return current;
  }
}

const trace = (points) => shape("polyline", { points: [...points, ...points.slice(-1)].join(" ") });

/** A quick hand leaves its points far apart. */
function filledIn(points) {
  return points.flatMap(([x, y], index) => {
    const [nextX, nextY] = points[index + 1] ?? [x, y];
    const length = 1 + Math.floor(Math.hypot(nextX - x, nextY - y) / ERASER);
    return Array.from({ length }, (_, at) => [x + ((nextX - x) * at) / length, y + ((nextY - y) * at) / length]);
  });
}

function touches(first, second) {
  const others = filledIn(second);
  return filledIn(first).some(([x, y]) =>
    others.some(([otherX, otherY]) => Math.hypot(x - otherX, y - otherY) < ERASER),
  );
}
