/** Staves to write on with a mouse, a pen or a finger. Lengths are in staff spaces. */

import { shape } from "../shared/elements.js";

/** @typedef {number[][]} Line The points of one stroke, each as x and y. */

// The sizes here are judgements of what is comfortable to write on.
const ERASER_RADIUS = 0.6;
const LEAST_STAVES = 1;
const NARROWEST = 32;
/** A staff space should take this many screen pixels, so that a finger can write between the lines. */
const PIXELS_FOR_A_FINGER = 18;
/** The next staff appears once a stroke starts beyond this share of the last one. */
const NEARLY_FULL = 0.7;

/** Values of a pointer event's `button`. */
const [MAIN_BUTTON, PEN_ERASER] = [0, 5];

/** Shows strokes on ruled staves, and reports those that the user writes or erases. */
export class Paper {
  erasing = false;
  /** @type {(points: Line) => void} Called with each new stroke. */
  onStroke = () => {};
  /** @type {(indices: number[]) => void} Called with the strokes that the eraser has touched. */
  onErase = () => {};
  /** @type {{points: Line}[]} */
  #strokes = [];
  /**
   * The stroke under way.
   * @type {{id: number, type: string, points: Line, line: SVGElement, erasing: boolean, hit: Set<number>} | null}
   */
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

  /** Rule the staves anew if the window's width calls for it. Returns whether it did. */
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
    /** @param {number} y @param {string} kind */
    const line = (y, kind) => shape("line", { x1: 1, x2: this.width - 1, y1: y, y2: y, class: kind });
    const offsets = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
    const lines = this.middleLines.flatMap((middle) =>
      offsets.map((by) => line(middle + by, Math.abs(by) > 2 ? "ledger" : "")),
    );
    this.svg.querySelector(".staves").replaceChildren(...lines);
  }

  /** Show these strokes, on as many staves as they need and room to go on. @param {{points: Line}[]} strokes */
  show(strokes) {
    this.#strokes = strokes;
    this.#rule();
    const pitch = this.middleLines[1] - this.middleLines[0];
    const reach = strokes.map(({ points: [[x, y]] }) => Math.floor(y / pitch) + (x > NEARLY_FULL * this.width ? 2 : 1));
    this.height = pitch * Math.min(this.middleLines.length, Math.max(LEAST_STAVES, ...reach));
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
    this.ink.replaceChildren(
      ...strokes.map(({ points }) => trace(points)),
      ...(this.#current ? [this.#current.line] : []),
    );
  }

  /** Give a CSS class to these strokes, and to no others. @param {string} kind @param {number[]} indices */
  mark(kind, indices) {
    [...this.ink.children].forEach((line, index) => line.classList.toggle(kind, indices.includes(index)));
  }

  /** @param {PointerEvent} event */
  #start(event) {
    // A hand that rests on the glass while its pen writes is no stroke.
    this.#penSeen ||= event.pointerType === "pen";
    if (this.#current?.type === "touch" && event.pointerType === "pen") this.#drop();
    if (
      this.#current ||
      ![MAIN_BUTTON, PEN_ERASER].includes(event.button) ||
      (this.#penSeen && event.pointerType === "touch")
    )
      return;
    this.svg.setPointerCapture(event.pointerId);
    const erasing = this.erasing || event.button === PEN_ERASER;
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

  /** @param {PointerEvent} event */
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

  /** @param {PointerEvent} event */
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

/** The last point is doubled, so that a stroke of one point shows as a dot. @param {Line} points */
const trace = (points) => shape("polyline", { points: [...points, ...points.slice(-1)].join(" ") });

/** A stroke with more points between its own, which a quick hand leaves far apart. @param {Line} points */
function filledIn(points) {
  return points.flatMap(([x, y], index) => {
    const [nextX, nextY] = points[index + 1] ?? [x, y];
    const length = 1 + Math.floor(Math.hypot(nextX - x, nextY - y) / ERASER_RADIUS);
    return Array.from({ length }, (_, at) => [x + ((nextX - x) * at) / length, y + ((nextY - y) * at) / length]);
  });
}

/** Whether two strokes come within the eraser's radius of each other. @param {Line} first @param {Line} second */
function touches(first, second) {
  const others = filledIn(second);
  return filledIn(first).some(([x, y]) =>
    others.some(([otherX, otherY]) => Math.hypot(x - otherX, y - otherY) < ERASER_RADIUS),
  );
}
