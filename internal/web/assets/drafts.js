// Keeps what is typed in a form, with the state that it was typed against, for the life of the tab.
"use strict";

const listForms = (node) => (node instanceof Element ? [node, ...node.querySelectorAll("form")].filter((element) => element.nodeName === "FORM") : []);
const getDraftKey = (form) => form.getAttribute("action");
const getField = (form, name) => form.querySelector(`[name="${name}"]`);

function isModified(field) {
  if (field.nodeName === "SELECT") return !field.selectedOptions[0]?.defaultSelected;
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

const listModifiedFields = (form) => [...form.querySelectorAll("input, textarea, select")].filter(isModified);
const isDraft = (form) => listModifiedFields(form).length > 0;

function readDraft(form) {
  return {
    state: getField(form, "was.state")?.value,
    fields: listModifiedFields(form).map(({ name, value }) => ({ name, value, original: getField(form, `was.${name}`)?.value })),
  };
}

const formatDraft = (draft) => draft.fields.map(({ value }) => value).join("\n");

function applyDraft(form, draft) {
  for (const { name, value, original } of draft.fields) {
    const field = getField(form, name);
    if (!field) continue;
    if (field.type === "checkbox") field.checked = true;
    else field.value = value;
    if (original !== undefined) getField(form, `was.${name}`).value = original;
    field.closest("details")?.setAttribute("open", "");
  }
  saveDraft(form);
}

// Storage may be full or disabled; then a draft lasts only as long as the page.
function accessStorage(operation) {
  try {
    return operation(sessionStorage);
  } catch {
    return null;
  }
}

function saveDraft(form) {
  const key = getDraftKey(form);
  accessStorage((storage) => (isDraft(form) ? storage.setItem(key, JSON.stringify(readDraft(form))) : storage.removeItem(key)));
}

function clearDraft(form) {
  form.reset();
  saveDraft(form);
}

function restoreDrafts() {
  for (const form of document.querySelectorAll("form[method=post]")) {
    const draft = accessStorage((storage) => JSON.parse(storage.getItem(getDraftKey(form))));
    if (!draft || isDraft(form)) continue;
    if (draft.state === readDraft(form).state) {
      applyDraft(form, draft);
    } else {
      showToast(createToast(`The todo changed after you wrote this draft:\n${formatDraft(draft)}`, "persistent"));
      clearDraft(form);
    }
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.method === "post") saveDraft(target.form);
});
