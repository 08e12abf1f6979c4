// Keeps what is typed into a form until it has been sent, through updates of the page, reloads and restarts.
import { address } from "./live.js";

const prefix = "unsent ";

// owner is the address of the loop, run or chat that an action belongs to. A draft follows its owner from page to page.
export const owner = (action) => action?.replace(/\/[^/]*$/, "");

export const draftKey = (form) => `${prefix}${owner(form.getAttribute("action")) || address()} ${form.getAttribute("id")}`;

const inputs = (form) => [...form.querySelectorAll("input[name], textarea[name], select[name]")];

export function keepDraft(form) {
  const text = form.matches(".composer") ? form.querySelector("textarea").value.trim() : "";
  const draft = {
    action: form.getAttribute("action"),
    page: address(),
    editor: form.matches(".editor"),
    text,
    fields: inputs(form).map((el) => [el.name, el.type === "checkbox" ? el.checked : el.value]),
  };
  form.dataset.edited = "";
  sessionStorage.setItem(draftKey(form), JSON.stringify(draft));
}

export function forgetDraft(form, key = draftKey(form)) {
  sessionStorage.removeItem(key);
  delete form.dataset.edited;
  form.querySelector("[data-error]")?.replaceChildren();
}

// unsent lists the drafts whose loss would matter: changed settings, and words for an agent.
export function unsent() {
  const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(prefix));
  return keys.map((key) => ({ key, ...JSON.parse(sessionStorage.getItem(key)) })).filter((draft) => draft.editor || draft.text);
}

const formOf = (draft) => [...document.querySelectorAll("form[id]")].find((form) => draftKey(form) === draft.key);

export function discard(draft) {
  sessionStorage.removeItem(draft.key);
  formOf(draft)?.reset();
  warnOfUnsavedEdits();
}

export function addRow(rows) {
  const template = rows.querySelector(":scope > template");
  template.before(template.content.cloneNode(true));
  return template.previousElementSibling;
}

function restore(form, draft) {
  const saved = Map.groupBy(draft.fields, ([name]) => name);
  for (const rows of form.querySelectorAll("[data-rows]")) {
    rows.querySelectorAll(":scope > .entry").forEach((row) => row.remove());
    saved.get(rows.dataset.rows)?.forEach(() => addRow(rows));
  }
  for (const el of inputs(form)) {
    const [, value] = saved.get(el.name)?.shift() ?? [];
    if (value !== undefined && !el.readOnly) el[el.type === "checkbox" ? "checked" : "value"] = value;
  }
  form.dataset.edited = "";
}

// A loop's other pages say when its settings have edits that it does not use, as when it started while they were typed.
function warnOfUnsavedEdits() {
  const warning = document.getElementById("unsaved");
  const isHere = (draft) => owner(draft.action) && location.pathname.startsWith(owner(draft.action));
  const draft = unsent().find((draft) => draft.editor && isHere(draft) && !formOf(draft));
  warning.hidden = !draft;
  if (!draft) return;
  warning.querySelector("a").setAttribute("href", draft.action);
  warning.querySelector("button").onclick = () => discard(draft);
}

document.addEventListener("rendered", () => {
  for (const form of document.querySelectorAll("form[id]:not([data-edited])")) {
    const draft = sessionStorage.getItem(draftKey(form));
    if (draft) restore(form, JSON.parse(draft));
  }
  warnOfUnsavedEdits();
});
