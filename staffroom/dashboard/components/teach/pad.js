/** Fits the drawable canvas to a classroom: it reports each stroke at once, and its toolbar shows without a mouse. */

const SEND = '[aria-label="Update the app with this drawing"]';
const toolbar = new CSSStyleSheet();
toolbar.replaceSync(`.dc-toolbar { opacity: 1 !important; top: -0.2rem !important; right: 0.3rem !important; }
  .dc-icon-button svg { width: 1.3rem !important; height: 1.3rem !important; }
  ${SEND}, [aria-label="Edit"], .dc-toolbar-separator { display: none !important; }
  canvas { border-radius: 0.5rem; }`);

/** How long `mount` looks for the canvas: about ten seconds. */
const FRAMES_TO_WAIT = 600;

/** The shadow root of the canvas in the Streamlit container with this key. */
const pad = (key = "pad") =>
  [...document.querySelectorAll(`.st-key-${key} *`)].find((each) => each.shadowRoot?.querySelector(".dc-root"))
    ?.shadowRoot;
const send = () => /** @type {HTMLElement} */ (pad()?.querySelector(SEND))?.click();
let drawing = false;

/** @param {Event} event */
function noteWhetherDrawing(event) {
  const [target] = event.composedPath();
  drawing = target instanceof Element && target.matches(".upper-canvas");
}

for (const start of ["mousedown", "touchstart"]) addEventListener(start, noteWhetherDrawing, true);
// Left alone, the canvas waits 200 ms after each stroke.
for (const end of ["mouseup", "touchend"]) addEventListener(end, () => drawing && setTimeout(send), true);

/**
 * Restyle the toolbar of the canvas with this key. That canvas may appear only later, after the one before it has gone.
 * @param {{data: {canvas: string}}} component
 */
export function mount({ data }, framesLeft = FRAMES_TO_WAIT) {
  const root = pad(data.canvas);
  if (root && !root.adoptedStyleSheets.includes(toolbar)) root.adoptedStyleSheets.push(toolbar);
  else if (!root && framesLeft) requestAnimationFrame(() => mount({ data }, framesLeft - 1));
}
