/** Keeping Streamlit out of the review's way. */

/**
 * Close Streamlit's dialog about a lost connection whenever it appears.
 *
 * When the server stops, Streamlit covers the page with a dialog that takes the keys. The review works on without the
 * server, and says so itself. Streamlit has no setting for this, and does not reopen the dialog once it is closed.
 * @param {HTMLElement} root The dialog is left alone once this is gone. @param {AbortSignal} signal
 */
export function dismissConnectionDialog(root, signal) {
  const observer = new MutationObserver(() => {
    const dialog = document.querySelector("[data-testid=stDialog]");
    if (!root.isConnected || !dialog?.textContent.includes("Connection error")) return;
    /** @type {HTMLElement} */ (dialog.querySelector("button[aria-label=Close]"))?.click();
  });
  observer.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
