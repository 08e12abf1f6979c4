// Fetches pages and parts, and keeps the page in step with the server.
import { morphChildren, parse, remember } from "./morph.js";

const app = document.getElementById("app");
const offline = document.getElementById("offline");

// The key is the half of the session that other ports of this host never see.
const given = document.querySelector("meta[name=key]");
if (given) localStorage.setItem("key", given.content);
if (location.pathname === "/sign-in") history.replaceState(null, "", "/");

export function request(url, { headers, ...options } = {}) {
  return fetch(url, { ...options, headers: { "Rondo-Key": localStorage.getItem("key") ?? "none", ...headers } });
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

async function follow(url, signal, rendered) {
  for (let mark = "", failures = 0; !signal.aborted; rendered()) {
    try {
      const ask = async () => {
        const response = await request(url, { signal, headers: { "Rondo-Mark": mark } });
        return { response, html: await response.text() };
      };
      // A browser opens six connections to a server, so hidden tabs take turns on one.
      const { response, html } = await (mark && document.hidden && navigator.locks ? navigator.locks.request("rondo", { signal }, ask) : ask());
      mark = response.headers.get("Rondo-Mark");
      if (!mark && response.status !== 401) throw new Error(html);
      // A fault of the moment, as when the server is stopping, leaves a good page up.
      if (response.status < 500 || url !== shown) show(url, html);
      [offline.hidden, failures] = [true, 0];
      if (!mark) break;
    } catch {
      if (signal.aborted) break;
      [mark, offline.hidden] = ["", ++failures < 2];
      await new Promise((resume) => setTimeout(resume, Math.min(250 * failures, 2000)));
    }
  }
  rendered();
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
  settle();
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

function settle() {
  remember(document);
  document.dispatchEvent(new Event("rendered"));
  for (const part of document.querySelectorAll("[data-src]")) {
    if (loads.get(part)?.src !== part.dataset.src) reload(part);
  }
}

// loads holds each part's latest request, which makes the earlier ones void.
const loads = new WeakMap();

// reload loads a part as soon as it is in view.
export function reload(part) {
  loads.get(part)?.observer.disconnect();
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      load(part).catch(() => loads.delete(part));
    },
    { rootMargin: "400px", scrollMargin: "400px" },
  );
  loads.set(part, { src: part.dataset.src, observer });
  // A list of suggestions is never in view itself.
  observer.observe(part.closest("datalist")?.parentElement ?? part);
}

async function load(part) {
  const mine = loads.get(part);
  const target = "replaces" in part.dataset ? part.parentElement : part;
  const options = target.dataset.follows ? { method: "POST", body: shownFields(part.closest("form")) } : {};
  const response = await request(part.dataset.src, options);
  const html = await response.text();
  if (!response.ok) throw new Error(html);
  if (loads.get(part) !== mine) return;
  morphChildren(target, parse(html));
  settle();
}

addEventListener("popstate", () => address() !== shown && refresh());
document.addEventListener("visibilitychange", refresh);
