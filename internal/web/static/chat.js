// A chat's page: sending messages, the keys of a card, and the loop's panel.
import { forgetDraft, keepDraft, owner } from "./drafts.js";
import { showError } from "./forms.js";
import { address, connected, request, visit } from "./live.js";
import { parse } from "./morph.js";

// sending makes each message wait for the one before it, so that they arrive in order.
let sending = Promise.resolve();

// Other forms keep their text until the server has answered. This one is emptied at once, since the person types straight on.
function send(event) {
  const form = event.target;
  if (!form.matches("#message")) return;
  event.preventDefault();
  event.stopPropagation();
  if (!connected()) return;
  const text = form.elements.text.value;
  form.elements.text.value = "";
  forgetDraft(form);
  showLatest(owner(form.getAttribute("action")));
  sending = sending.then(() => post(form, text));
}
addEventListener("submit", send, true);

// A page that is scrolled to its end stays there as the reply comes in.
function showLatest(chat) {
  const main = document.querySelector("main");
  if (address() === chat) main.scrollTop = main.scrollHeight;
  else visit(chat);
}

async function post(form, text) {
  try {
    const response = await request(form.getAttribute("action"), { method: "POST", body: new URLSearchParams({ text }) });
    if (response.status === 401) giveBack(form, text, '<p class="problem">You are signed out. What you typed is kept.</p>');
    else if (!response.ok) giveBack(form, text, await response.text());
  } catch {
    giveBack(form, text, '<p class="problem">The server did not answer. What you typed is kept.</p>');
  }
}

// giveBack puts a message that was not taken ahead of whatever has been typed since.
function giveBack(sentFrom, text, problem) {
  const shown = document.getElementById("message");
  const form = shown?.getAttribute("action") === sentFrom.getAttribute("action") ? shown : sentFrom;
  form.elements.text.value = [text, form.elements.text.value].filter(Boolean).join("\n");
  keepDraft(form);
  showError(form, parse(problem));
}

// Ctrl+Enter in a card sends the reason for a refusal. With no reason it decides nothing.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && target.matches("[data-reason]") && !target.value.trim()) event.stopPropagation();
}, true);

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-show-tasks]")) return;
  const panelSwitch = document.querySelector("#panel-switch input");
  panelSwitch.checked = true;
  panelSwitch.focus();
});
