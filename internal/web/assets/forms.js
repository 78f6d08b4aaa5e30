// Posts the forms in order without leaving the page, and shows each result.
"use strict";

const toastDuration = 15_000;
const toastContainer = document.getElementById("toasts");
const pendingForms = new WeakSet();
let pendingCount = 0;
let requestQueue = Promise.resolve();

// fetch rejects a URL with a password, which a relative one would inherit.
const resolveURL = (path) => location.origin + path;
const createElement = (name, className, textContent) => Object.assign(document.createElement(name), { className, textContent });
const createButton = (label, onclick) => Object.assign(createElement("button", "link", label), { type: "button", onclick });

function createToast(text, className) {
  const toast = createElement("div", `toast ${className}`, "");
  toast.append(createElement("p", "", text));
  return toast;
}

function removeToasts(selector) {
  const toasts = toastContainer.querySelectorAll(`${selector}:not(#offline)`);
  preserveFocus(() => toasts.forEach((toast) => toast.remove()));
}

// A warning or an error stays until it is dismissed. Any other toast is replaced by the next.
function showToast(toast) {
  const removeToast = () => preserveFocus(() => toast.remove());
  toast.append(Object.assign(createButton("×", removeToast), { ariaLabel: "Dismiss" }));
  trackButtonMoves(() => {
    toast.remove();
    removeToasts(".toast:not(.persistent, .pending)");
    toastContainer.append(toast);
  }, true);
  if (!toast.classList.contains("persistent")) setTimeout(removeToast, toastDuration);
}

// Returns the element that reports the outcome, and the URL to leave for, if any.
async function postForm(action, body) {
  try {
    const response = await fetch(resolveURL(action), { method: "POST", headers: { "X-Requested-With": "fetch" }, body });
    const text = await response.text();
    const isFragment = response.headers.get("Content-Type")?.startsWith("text/html");
    const element = isFragment && new DOMParser().parseFromString(text, "text/html").querySelector(".toast, .error");
    return { isSaved: response.ok && Boolean(element), element: element || createElement("p", "error", text), nextURL: response.headers.get("Location") };
  } catch {
    return { isSaved: false, element: createElement("p", "error", "The server did not answer, so this may not be saved.") };
  }
}

// An error goes beside the draft that caused it, or else to a toast, which outlives the form.
function showError(form, draft, error) {
  const isEntry = "entry" in form.dataset;
  const isRestorable = form.isConnected && draft.fields.length > 0 && isDraft(form) !== isEntry;
  if (isRestorable) {
    if (isEntry) applyDraft(form, draft);
    form.append(error);
    return;
  }
  const toast = createToast(formatDraft(draft), "persistent failed");
  toast.prepend(error);
  showToast(toast);
}

function finishEdit(form, draft) {
  if (JSON.stringify(readDraft(form)) !== JSON.stringify(draft)) {
    // The person has typed on, against the values that are now stored.
    for (const { name, value } of draft.fields) getField(form, `was.${name}`)?.setAttribute("value", value);
    saveDraft(form);
    return;
  }
  clearDraft(form);
  const details = form.closest("details");
  if (details?.contains(document.activeElement)) details.querySelector("summary").focus();
  details?.removeAttribute("open");
}

// An entry form is emptied at once, so that the next entry can be typed while this one is saved.
async function submitForm(form, action, body) {
  if (pendingForms.has(form)) return;
  const isEntry = "entry" in form.dataset;
  const draft = readDraft(form);
  form.querySelector(".error")?.remove();
  if (isEntry) clearDraft(form);
  else pendingForms.add(form);
  const indicator = createToast(isEntry ? `Saving “${draft.fields[0]?.value.slice(0, 60)}”…` : "Saving…", "pending");
  toastContainer.append(indicator);
  pendingCount++;
  releaseAim();

  requestQueue = requestQueue.then(() => postForm(action, body));
  const { isSaved, element, nextURL } = await requestQueue;
  indicator.remove();
  if (isSaved && !isEntry) finishEdit(form, draft);
  if (isSaved && nextURL) return location.assign(resolveURL(nextURL));
  if (isSaved) preserveFocus(() => form.closest(".toast")?.remove());
  if (isSaved) showToast(element);
  else showError(form, draft, element);
  const refresh = refreshPage(true).catch(() => {}); // pollServer reports a lost connection
  const releaseForm = () => pendingForms.delete(form);
  if (element.querySelector("input")) setTimeout(releaseForm, settleDuration); // or a double Enter would overwrite a conflict unread
  else if (draft.fields.length > 0) releaseForm();
  else refresh.then(releaseForm);
  await refresh;
  pendingCount--;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  submitForm(form, submitter?.getAttribute("formaction") ?? form.getAttribute("action"), new URLSearchParams(new FormData(form, submitter)));
});

addEventListener("beforeunload", (event) => {
  if (toastContainer.querySelector(".pending")) event.preventDefault();
});
