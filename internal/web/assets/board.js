// Keeps the board current, and handles its keys.
"use strict";

const pollInterval = 1000;
const requestTimeout = 5000;
const shortcutSelectors = { "/": "#search [name=q]", n: "#add [name=title]", l: "#log-link" };
const page = document.getElementById("page");
let requestCount = 0;
let appliedRequestNumber = 0;

async function refreshPage(isOwnAction) {
  const requestNumber = ++requestCount;
  const response = await fetch(resolveURL(location.pathname + location.search), {
    cache: "no-store",
    headers: { "If-None-Match": page.dataset.etag },
    signal: AbortSignal.timeout(requestTimeout),
  });
  if (response.status === 304) return;
  const updated = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!updated.getElementById("page")) throw new Error(`GET /board: status ${response.status}`, { cause: response.status });
  if (requestNumber < appliedRequestNumber) return;
  document.title = updated.title;
  if (!isOwnAction && (pendingCount > 0 || isPointerBusy())) return;
  appliedRequestNumber = requestNumber;
  trackButtonMoves(() => preserveFocus(() => morphNode(page, updated.getElementById("page")), isOwnAction), isOwnAction);
  if (response.redirected) history.replaceState(null, "", new URL(response.url).search);
}

function setConnectionStatus(text) {
  const status = document.getElementById("offline");
  if (status.textContent !== text) status.textContent = text;
  status.hidden = !text;
}

async function pollServer() {
  try {
    await refreshPage(false);
    setConnectionStatus("");
  } catch (error) {
    if (error.cause === 401) return setConnectionStatus("The token has changed. Reload the page."); // each retry would prompt for it
    setConnectionStatus("The server doesn't answer. Trying again…");
  }
  setTimeout(pollServer, pollInterval);
}

// A redirect after a form brings its toast, which a reload must not show again.
function adoptInitialToast() {
  const query = new URLSearchParams(location.search);
  if (!query.has("toast")) return;
  query.delete("toast");
  history.replaceState(null, "", `?${query}`);
  markButtonsMoved();
  const toast = toastContainer.querySelector(".toast:not(#offline)");
  if (toast) showToast(toast);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const hasModifier = event.ctrlKey || event.metaKey;
  const isInField = target.matches("input, textarea, select");
  if (event.isComposing || event.altKey) return;
  if (key === "Enter" && hasModifier) {
    event.preventDefault();
    if (isInField && !target.form.querySelector("[formaction]")) target.form.requestSubmit(); // a comment may be meant to send work back
  } else if (key === "Escape") {
    if (isInField) {
      event.preventDefault(); // a search field would be emptied
      target.blur();
    } else if (drag) endDrag();
    else removeToasts(".toast:not(.pending)");
  } else if (key === "z" && hasModifier && !isInField) {
    if (!event.repeat) [...toastContainer.querySelectorAll("form")].at(-1)?.requestSubmit();
  } else if (shortcutSelectors[key] && !hasModifier && !isInField) {
    event.preventDefault();
    const element = document.querySelector(shortcutSelectors[key]);
    if (element?.href) element.click();
    else element?.focus();
  }
});

addEventListener("focus", () => refreshPage(false).catch(() => {})); // a background tab polls rarely
adoptInitialToast();
restoreDrafts();
setTimeout(pollServer, pollInterval);
