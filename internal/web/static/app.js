// Handles clicks, keys and drags. Each control is marked by an attribute that says what it does.
import "./chat.js";
import { addRow } from "./drafts.js";
import { closeMenus, edited, toast, toggleSeal } from "./forms.js";
import { load, refresh, reload, visit } from "./live.js";

const finder = document.getElementById("finder");

function openDialog(dialog) {
  closeMenus();
  dialog.showModal();
  dialog.querySelectorAll("[data-src]").forEach(reload);
  if (dialog === finder) finder.querySelector("input").select();
}

const clicks = {
  "a[href^='/']": (link, event) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    link.closest("dialog")?.close();
    closeMenus();
    visit(link.getAttribute("href"));
  },
  "[data-dialog]": (button) => openDialog(document.getElementById(button.dataset.dialog)),
  "[data-submit]": (button) => document.getElementById(button.dataset.submit).requestSubmit(),
  "[data-close]": (button) => button.closest("dialog").close(),
  "[data-copy]": (button) => {
    closeMenus();
    const copying = navigator.clipboard?.writeText(button.dataset.copy) ?? Promise.reject();
    copying.then(() => toast("Copied", 1500), () => toast("The browser does not let this page copy."));
  },
  "[data-add]": (button) => {
    addRow(button.form.querySelector(`[data-rows=${button.dataset.add}]`)).querySelector("textarea").focus();
    edited(button.form);
  },
  "[data-remove]": (button) => {
    const [form, name] = [button.form, button.closest("[data-rows]").dataset.rows];
    button.closest(".entry").remove();
    form.querySelector(`[data-add=${name}]`).focus();
    edited(form, name);
  },
  "[data-seal]": toggleSeal,
  "[data-turn]": (button) => {
    const part = button.closest("[data-src]");
    part.dataset.src = button.dataset.turn;
    part.scrollIntoView();
    reload(part);
  },
};

// The second click of a double click would land on whatever has taken the first one's place, unread. So would a held key.
function ignoreRepeat(event) {
  const repeats = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
  if (!repeats || !event.target.closest("a, button:not([data-add], [data-turn]), [data-instant]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
addEventListener("click", ignoreRepeat, true);
addEventListener("keydown", ignoreRepeat, true);

document.addEventListener("click", (event) => {
  if (event.target === finder) finder.close();
  for (const [selector, act] of Object.entries(clicks)) {
    const control = event.target.closest(selector);
    if (control) act(control, event);
  }
});

// A menu opens under its button, or over it if there is no room below.
document.addEventListener("beforetoggle", ({ target: menu, newState }) => {
  if (newState !== "open" || !menu.matches(".menu")) return;
  const button = menu.previousElementSibling.getBoundingClientRect();
  const below = button.bottom < innerHeight - 240;
  menu.style.top = below ? `${button.bottom + 4}px` : "auto";
  menu.style.bottom = below ? "auto" : `${innerHeight - button.top + 4}px`;
  menu.style.right = `${Math.min(innerWidth - button.right, innerWidth - 240)}px`;
}, true);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const command = event.metaKey || event.ctrlKey;
  const plainEnterSends = target.matches("[data-enter-sends]") && !event.shiftKey;
  if (event.isComposing) return;
  if (command && key.toLowerCase() === "k") {
    event.preventDefault();
    finder.open ? finder.close() : openDialog(finder);
  } else if (finder.open) {
    moveInFinder(event);
  } else if (key === "Enter" && target.matches(".composer textarea") && (command || plainEnterSends)) {
    event.preventDefault();
    target.form.requestSubmit(target.form.querySelector("[data-default]"));
  }
});

function moveInFinder(event) {
  const [input, ...links] = finder.querySelectorAll("input, a");
  const at = Math.max(links.indexOf(document.activeElement), 0);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) links.at((at + step) % links.length)?.focus();
  else if (event.key === "Enter") links.includes(event.target) ? event.target.click() : openFirstMatch();
  else if (event.key.length === 1 || event.key === "Backspace") input.focus();
  if (step || event.key === "Enter") event.preventDefault();
}

// The matches on screen may still be those of an earlier search.
async function openFirstMatch() {
  const matches = finder.querySelector("[data-src]");
  if (await load(matches).catch(() => false)) matches.querySelector("a")?.click();
}

// Dropping a card presses its own button, which is how the keyboard moves it too.
let dragged;
const dropColumn = (event) => dragged && event.target.closest?.(`[data-drop=${dragged.dataset.move}]`);
document.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.("[draggable=true]");
  if (dragged) document.body.dataset.dragging = dragged.dataset.move;
});
document.addEventListener("dragend", () => delete document.body.dataset.dragging);
document.addEventListener("dragover", (event) => dropColumn(event) && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!dropColumn(event)) return;
  event.preventDefault();
  dragged.querySelector(".mover").click();
});

setInterval(() => {
  const two = (n) => String(n % 60).padStart(2, "0");
  for (const el of document.querySelectorAll("[data-since], [data-until]")) {
    const seconds = Math.max(0, Math.floor(((el.dataset.until ?? Date.now()) - (el.dataset.since ?? Date.now())) / 1000));
    if (seconds < 3600) el.textContent = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${two(seconds)}s`;
  }
}, 1000);

document.documentElement.classList.toggle("apple", /Mac|iP/.test(navigator.platform));
refresh();
