/** Fits the drawable canvas to a classroom: it reports each stroke at once, and its toolbar shows without a mouse. */

const SEND = '[aria-label="Update the app with this drawing"]';
const toolbar = new CSSStyleSheet();
toolbar.replaceSync(`.dc-toolbar { opacity: 1 !important; top: -0.2rem !important; right: 0.3rem !important; }
  .dc-icon-button svg { width: 1.3rem !important; height: 1.3rem !important; }
  ${SEND}, [aria-label="Edit"], .dc-toolbar-separator { display: none !important; }
  canvas { border-radius: 0.5rem; }`);

const pad = (key = "pad") =>
  [...document.querySelectorAll(`.st-key-${key} *`)].find((each) => each.shadowRoot?.querySelector(".dc-root"))
    ?.shadowRoot;
const send = () => /** @type {HTMLElement} */ (pad()?.querySelector(SEND))?.click();
let drawing = false;

for (const start of ["mousedown", "touchstart"]) {
  const targetOf = (event) => event.composedPath()[0];
  addEventListener(start, (event) => (drawing = targetOf(event).matches?.(".upper-canvas")), true);
}
// Left alone, the canvas waits 200 ms after each stroke.
for (const end of ["mouseup", "touchend"]) {
  addEventListener(end, () => drawing && setTimeout(send), true);
}

/** The canvas may mount later than this, and the one before it may still be there. */
export function mount({ data }, framesLeft = 600) {
  const root = pad(data.canvas);
  if (root && !root.adoptedStyleSheets.includes(toolbar)) root.adoptedStyleSheets.push(toolbar);
  else if (!root && framesLeft) requestAnimationFrame(() => mount({ data }, framesLeft - 1));
}
