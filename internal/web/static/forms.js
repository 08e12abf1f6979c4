// Sends forms, and shows what the server answers.
import { discard, draftKey, forgetDraft, keepDraft, owner, unsent } from "./drafts.js";
import { address, connected, fields, refresh, reload, reloadSoon, request, visit } from "./live.js";
import { parse } from "./morph.js";

const toastBox = document.getElementById("toast");
let fading;

export function toast(content, milliseconds = 8000) {
  toastBox.replaceChildren(content);
  clearTimeout(fading);
  fading = setTimeout(() => toastBox.replaceChildren(), milliseconds);
}

export const closeMenus = () => document.querySelectorAll(":popover-open").forEach((menu) => menu.hidePopover());

// edited keeps a form's draft, and reloads the parts that depend on the field with this name.
export function edited(form, name) {
  if (form.hasAttribute("id")) keepDraft(form);
  for (const part of form.querySelectorAll("[data-follows]")) {
    if (part.dataset.follows.split(" ").includes(name)) reloadSoon(part, part.closest("dialog") ? 0 : 200);
  }
}

document.addEventListener("input", ({ target }) => {
  target.removeAttribute("aria-invalid");
  if (target.form?.matches("[data-instant]")) target.form.requestSubmit();
  else if (target.form) edited(target.form, target.name);
});

document.addEventListener("reset", ({ target: form }) => {
  forgetDraft(form);
  if (!form.ariaBusy) refresh().then(() => form.querySelectorAll("[data-follows]").forEach(reload));
});

function showQuestion(question) {
  document.body.append(question);
  question.addEventListener("close", () => question.remove());
  question.showModal();
}

// markInvalid shows the field that an error is about, and puts that field's label in the message.
function markInvalid(field, message) {
  field.setAttribute("aria-invalid", "true");
  for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const label = field.closest(".field")?.firstElementChild.textContent;
  const [words, name] = [message.firstChild, `${field.name}:`];
  if (label && words.data?.toLowerCase().startsWith(name)) words.replaceData(0, field.name.length, label);
}

export function showError(form, problem) {
  const slot = form.querySelector("[data-error]");
  const field = form.elements.namedItem(problem.firstElementChild?.dataset.field ?? "");
  if (field instanceof Element) markInvalid(field, problem.firstElementChild);
  if (slot) slot.replaceChildren(problem);
  else toast(problem);
  closeMenus();
  if (form.matches("[data-instant]")) form.reset();
}

const setsLoopGoing = /^\/loops\/[^/]+\/(run|queue|resume|recheck|approve|send-back)(\?|$)/;

// overlookedDraft finds what the person typed for a loop, and the form would set that loop going without.
function overlookedDraft(form) {
  const action = form.getAttribute("action");
  return setsLoopGoing.test(action) && unsent().find((draft) => owner(draft.action) === owner(action) && draft.key !== draftKey(form));
}

function askAboutDraft(draft, goOn) {
  const dialog = document.getElementById("overlooked");
  const text = dialog.querySelector("pre");
  text.textContent = draft.text;
  text.hidden = !draft.text;
  dialog.querySelector("a").setAttribute("href", draft.editor && draft.page !== address() ? draft.action : draft.page);
  dialog.querySelector("button").onclick = () => {
    dialog.close();
    discard(draft);
    goOn();
  };
  closeMenus();
  dialog.showModal();
}

// subject identifies the commit, plan or question that the page shows. The server refuses to decide on any other.
const subject = () => document.getElementById("subject")?.value ?? "";

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.method !== "post" || form.ariaBusy || !connected()) return;
  const draft = overlookedDraft(form);
  const [action, seen] = [form.getAttribute("action"), subject()];
  const sameDecision = () => form.getAttribute("action") === action && subject() === seen;
  if (draft) return askAboutDraft(draft, () => sameDecision() && form.requestSubmit(event.submitter));
  const [key, sent] = [draftKey(form), fields(form).toString()];
  form.ariaBusy = "true";
  try {
    const response = await request(action, { method: "POST", headers: { "Rondo-Seen": seen }, body: fields(form, event.submitter) });
    const answer = parse(await response.text());
    if (response.status === 401) return refresh();
    if (!response.ok) return showError(form, answer);

    // Whatever was typed while the request was on its way stays.
    const unchanged = fields(form).toString() === sent;
    if (unchanged) form.matches(".editor, [data-instant]") ? forgetDraft(form, key) : form.reset();
    form.closest("dialog")?.close();
    closeMenus();
    if (answer.querySelector("dialog")) showQuestion(answer.querySelector("dialog"));
    else if (answer.firstChild) toast(answer);
    else if (form.dataset.done) toast(form.dataset.done, 2000);
    await visit(response.headers.get("Rondo-Location") || address());
    form.ariaBusy = "true";
    if (form.isConnected && !form.matches("[data-edited]")) form.reset();
  } catch {
    showError(form, parse('<p class="problem">The server did not answer. What you typed is kept.</p>'));
  } finally {
    form.ariaBusy = null;
  }
});

// toggleSeal turns a click in the file tree into a pattern, or removes the opposite pattern.
export function toggleSeal(button) {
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
