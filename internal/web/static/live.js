// Fetches pages and parts, and keeps the page in step with the server.
import { morphChildren, parse, remember } from "./morph.js";

const app = document.getElementById("app");
const offline = document.getElementById("offline");

// The key is the half of the session that other ports of this host never see.
const given = document.querySelector("meta[name=key]");
if (given) localStorage.setItem("key", given.content);
if (location.pathname === "/sign-in") history.replaceState(null, "", "/");

// A request that used the browser's cache would lock its address there, and a reload would wait for the long poll to end.
export function request(url, { headers, ...options } = {}) {
  return fetch(url, { ...options, cache: "no-store", headers: { "Rondo-Key": localStorage.getItem("key") ?? "none", ...headers } });
}

export const fields = (form, submitter) => new URLSearchParams(new FormData(form, submitter));

// A browser sends no disabled field, yet a form that cannot be edited just now still has parts to show.
function shownFields(form) {
  const frozen = form.querySelector("fieldset:disabled");
  if (frozen) frozen.disabled = false;
  const all = fields(form);
  if (frozen) frozen.disabled = true;
  return all;
}

export const address = () => location.pathname + location.search;

let following = new AbortController();
let shown;

// refresh shows the present address, and then follows it until the next call.
export function refresh() {
  following.abort();
  following = new AbortController();
  return new Promise((rendered) => follow(address(), following.signal, rendered));
}

export function visit(url) {
  if (url !== address()) history.pushState(null, "", url);
  return refresh();
}

const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// maxAge is how long a page may stay as it is, since it has words such as "5m ago".
const maxAge = 30_000;

async function follow(url, signal, rendered) {
  let mark = "";
  let renderedAt = Date.now();
  let failures = 0;
  for (; !signal.aborted; rendered()) {
    try {
      const response = await request(url, { signal, headers: { "Rondo-Mark": Date.now() - renderedAt < maxAge ? mark : "" } });
      const html = await response.text();
      mark = response.headers.get("Rondo-Mark");
      if (!mark && response.status !== 401) throw new Error(html);
      if (response.status !== 204) renderedAt = Date.now();
      if (replacesPage(response, url)) show(url, html);
      failures = 0;
      setConnected(true);
      if (!mark) break;
      const pause = response.headers.get("Retry-After");
      if (pause) {
        rendered();
        await sleep(1000 * pause);
      }
    } catch {
      if (signal.aborted) break;
      mark = "";
      failures++;
      setConnected(failures < 2);
      await sleep(Math.min(250 * failures, 2000));
    }
  }
  rendered();
}

function replacesPage(response, url) {
  if (response.status === 204) return false;
  // The sign-in page that is up may say why a link did not work.
  if (response.status === 401) return !app.querySelector("#signed-out");
  // A passing fault, as when the server is stopping, leaves a good page up.
  return response.status < 500 || url !== shown;
}

export const connected = () => offline.hidden;

// A page that is cut off may be out of date, so nothing on it can be sent. Typing goes on.
function setConnected(yes) {
  if (yes === connected()) return;
  offline.hidden = yes;
  for (const control of app.querySelectorAll("button:not([type]), [data-submit], [data-instant] input")) control.inert = !yes;
}

function show(url, html) {
  const fresh = parse(html);
  const old = app.querySelector("main");
  const arrived = url !== shown;
  const atEnd = !old || old.scrollHeight - old.scrollTop - old.clientHeight < 80;
  if (arrived) old?.remove();
  const refocus = holdFocus();
  morphChildren(app, fresh);

  const { title, count } = app.firstElementChild.dataset;
  document.title = `${count > 0 ? `(${count}) ` : ""}${title} · Rondo`;
  const main = app.querySelector("main");
  if (arrived && shown) main.focus();
  shown = url;
  afterRender();
  if (arrived) main.querySelector("[autofocus]")?.focus();
  refocus();
  if ((arrived || atEnd) && main.querySelector("[data-follow]")) main.scrollTop = main.scrollHeight;
}

// holdFocus lets the person type on in a form that an update moved elsewhere on the page.
function holdFocus() {
  const { activeElement: field } = document;
  const { form, name, selectionStart, selectionEnd } = field;
  return () => {
    if (field.isConnected || !form) return;
    const moved = document.getElementById(form.getAttribute("id"))?.elements.namedItem(name);
    if (!moved?.matches?.("textarea")) return;
    const dialog = moved.closest("dialog");
    if (dialog && moved.value) dialog.showModal();
    moved.focus();
    moved.setSelectionRange(selectionStart, selectionEnd);
  };
}

function afterRender() {
  remember(document);
  document.dispatchEvent(new Event("rendered"));
  for (const part of document.querySelectorAll("[data-src]")) {
    if (loads.get(part)?.src !== part.dataset.src) reload(part);
  }
}

// loads holds each part's latest request, so that the answers to earlier ones are ignored.
const loads = new WeakMap();

// reloadSoon reloads a part once the typing in its form has paused.
export function reloadSoon(part, milliseconds) {
  cancelLoad(part);
  loads.set(part, { src: part.dataset.src, timer: setTimeout(() => reload(part), milliseconds) });
}

function cancelLoad(part) {
  loads.get(part)?.observer?.disconnect();
  clearTimeout(loads.get(part)?.timer);
}

// reload loads a part as soon as it is in view.
export function reload(part) {
  cancelLoad(part);
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      load(part).catch(() => loads.delete(part));
    },
    { rootMargin: "400px", scrollMargin: "400px" },
  );
  loads.set(part, { src: part.dataset.src, observer });
  // A list of suggestions is never in view itself.
  observer.observe(part.closest("datalist")?.parentElement ?? part);
}

// load loads a part now, and reports whether what it shows is the answer to this request.
export async function load(part) {
  cancelLoad(part);
  const mine = { src: part.dataset.src };
  loads.set(part, mine);
  const target = "replaces" in part.dataset ? part.parentElement : part;
  const options = target.dataset.follows ? { method: "POST", body: shownFields(part.closest("form")) } : {};
  const response = await request(part.dataset.src, options);
  const html = await response.text();
  if (!response.ok) throw new Error(html);
  if (loads.get(part) !== mine) return false;
  morphChildren(target, parse(html));
  afterRender();
  return true;
}

addEventListener("popstate", () => address() !== shown && refresh());
document.addEventListener("visibilitychange", refresh);
