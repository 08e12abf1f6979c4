// Sends forms, and keeps what is typed into them until it has been sent.
import { address, fields, refresh, reload, request, visit } from "./live.js";
import { parse } from "./morph.js";

const toastBox = document.getElementById("toast");
let fading;

export function toast(content, milliseconds = 8000) {
  toastBox.replaceChildren(content);
  clearTimeout(fading);
  fading = setTimeout(() => toastBox.replaceChildren(), milliseconds);
}

export const closeMenus = () => document.querySelectorAll(":popover-open").forEach((menu) => menu.hidePopover());

const draftKey = (form) => `draft ${address()} ${form.getAttribute("id")}`;
const inputs = (form) => [...form.querySelectorAll("input[name], textarea[name], select[name]")];

// edited marks a form as the person's, so that neither an update nor a reload takes it from them.
export function edited(form, name) {
  if (form.hasAttribute("id")) {
    form.dataset.edited = "";
    const draft = inputs(form).map((el) => [el.name, el.type === "checkbox" ? el.checked : el.value]);
    sessionStorage.setItem(draftKey(form), JSON.stringify(draft));
  }
  for (const part of form.querySelectorAll("[data-follows]")) {
    if (!part.dataset.follows.split(" ").includes(name)) continue;
    clearTimeout(part.typing);
    part.typing = setTimeout(() => reload(part), part.closest("dialog") ? 0 : 200);
  }
}

export function addRow(rows) {
  const template = rows.querySelector(":scope > template");
  template.before(template.content.cloneNode(true));
  return template.previousElementSibling;
}

function restore(form, draft) {
  const saved = Map.groupBy(draft, ([name]) => name);
  for (const rows of form.querySelectorAll("[data-rows]")) {
    rows.querySelectorAll(":scope > .entry").forEach((row) => row.remove());
    saved.get(rows.dataset.rows)?.forEach(() => addRow(rows));
  }
  for (const el of inputs(form)) {
    const [, value] = saved.get(el.name)?.shift() ?? [];
    if (value !== undefined) el[el.type === "checkbox" ? "checked" : "value"] = value;
  }
  form.dataset.edited = "";
}

document.addEventListener("rendered", () => {
  for (const form of document.querySelectorAll("form[id]:not([data-edited])")) {
    const draft = sessionStorage.getItem(draftKey(form));
    if (draft) restore(form, JSON.parse(draft));
  }
});

document.addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  if (target.form?.matches("[data-instant]")) target.form.requestSubmit();
  else if (target.form) edited(target.form, target.name);
});

function forget(form, key) {
  sessionStorage.removeItem(key);
  delete form.dataset.edited;
  form.querySelector("[data-error]")?.replaceChildren();
}

document.addEventListener("reset", ({ target: form }) => {
  forget(form, draftKey(form));
  if (!form.ariaBusy) refresh().then(() => form.querySelectorAll("[data-follows]").forEach(reload));
});

function ask(question) {
  document.body.append(question);
  question.addEventListener("close", () => question.remove());
  question.showModal();
}

// blame shows the field that an error is about, and has the error call it what the page does.
function blame(field, message) {
  field.setAttribute("aria-invalid", "true");
  for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const label = field.closest(".field")?.firstElementChild.textContent;
  const [words, name] = [message.firstChild, `${field.name}:`];
  if (label && words.data?.toLowerCase().startsWith(name)) words.replaceData(0, field.name.length, label);
}

function refuse(form, problem) {
  const slot = form.querySelector("[data-error]");
  const field = form.elements.namedItem(problem.firstElementChild?.dataset.field ?? "");
  if (field instanceof Element) blame(field, problem.firstElementChild);
  if (slot) slot.replaceChildren(problem);
  else toast(problem);
  closeMenus();
  if (form.matches("[data-instant]")) form.reset();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.method !== "post" || form.ariaBusy) return;
  const [key, sent] = [draftKey(form), fields(form).toString()];
  form.ariaBusy = "true";
  try {
    const response = await request(form.getAttribute("action"), { method: "POST", body: fields(form, event.submitter) });
    const answer = parse(await response.text());
    if (response.status === 401) return refresh();
    if (!response.ok) return refuse(form, answer);

    // Whatever was typed while the request was on its way stays.
    const unchanged = fields(form).toString() === sent;
    if (unchanged) form.matches(".editor, [data-instant]") ? forget(form, key) : form.reset();
    form.closest("dialog")?.close();
    closeMenus();
    if (answer.querySelector("dialog")) ask(answer.querySelector("dialog"));
    else if (answer.firstChild) toast(answer);
    else if (form.dataset.done) toast(form.dataset.done, 2000);
    await visit(response.headers.get("Rondo-Location") || address());
    form.ariaBusy = "true";
    if (form.isConnected && !form.matches("[data-edited]")) form.reset();
  } catch {
    refuse(form, parse('<p class="problem">The server did not answer. What you typed is kept.</p>'));
  } finally {
    form.ariaBusy = null;
  }
});

// seal turns a click in the file tree into a pattern, or takes back the opposite one.
export function seal(button) {
  const { hide, lock, unlock } = button.form.elements;
  const pattern = button.value;
  const choices = button.dataset.seal === "hide" ? [[hide, pattern], [hide, `!${pattern}`]] : [[lock, pattern], [unlock, pattern]];
  const [[field, line], [opposite, undone]] = button.ariaPressed === "true" ? choices.reverse() : choices;
  if (field.readOnly) return toast("What is hidden is fixed once a loop has started.");
  const lines = (el) => el.value.split("\n").filter((text) => text.trim());
  if (lines(opposite).includes(undone)) opposite.value = lines(opposite).filter((text) => text !== undone).join("\n");
  else field.value = [...lines(field), line].join("\n");
  edited(button.form, field.name);
}
