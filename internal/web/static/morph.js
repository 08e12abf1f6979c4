// Makes the page match fresh HTML, and leaves alone what is the person's: focus,
// scroll, what they opened, and any form that they have begun to fill in.

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function morphChildren(parent, fresh) {
  const wanted = new Set([...fresh.children].map(key));
  const keyed = new Map();
  for (const child of [...parent.children].filter(key)) {
    if (wanted.has(key(child))) keyed.set(key(child), child);
    else child.remove();
  }
  let at = parent.firstChild;
  for (const node of [...fresh.childNodes]) {
    const match = key(node) ? keyed.get(key(node)) : at && !key(at) ? at : null;
    if (match?.nodeName !== node.nodeName) {
      parent.insertBefore(node, at);
      continue;
    }
    if (keyed.delete(key(node))) {
      // Moving a node would take the focus out of it, so what is in its way goes instead.
      while (at !== match && !key(at)) at = drop(at);
      if (at !== match) parent.insertBefore(match, at);
    }
    at = match.nextSibling;
    morph(match, node);
  }
  while (at) at = drop(at);
}

// A form's id property can be one of its fields.
const key = (node) => node.getAttribute?.("id") ?? "";

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

// The server's last word on what the person can change too: it wins only when it changes.
const served = new WeakMap();

export function remember(root) {
  for (const el of root.querySelectorAll("details, [data-src]")) {
    if (!served.has(el)) served.set(el, { open: el.hasAttribute("open"), src: el.dataset.src });
  }
}

function morph(el, fresh) {
  if (el.nodeType !== Node.ELEMENT_NODE) {
    if (el.nodeValue !== fresh.nodeValue) el.nodeValue = fresh.nodeValue;
    return;
  }
  if (el.matches("[data-error]") && fresh.matches("[data-error]")) return;
  // Any other form keeps its words by itself: a field that has been typed in ignores its default.
  if (el.matches(".editor[data-edited]")) return morphSwitches(el, fresh);

  const was = served.get(el) ?? {};
  const now = { open: fresh.hasAttribute("open"), src: fresh.dataset.src };
  const theirs = (name) => ["style", "data-edited"].includes(name) || (name === "open" && now.open === !!was.open) || (name === "data-src" && now.src === was.src);
  for (const name of new Set([...el.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (theirs(name) || value === el.getAttribute(name)) continue;
    if (value === null) el.removeAttribute(name);
    else el.setAttribute(name, value);
  }
  if (served.has(el)) served.set(el, now);
  // What is inside a part is its own request's to say.
  if (!now.src) morphChildren(el.content ?? el, fresh.content ?? fresh);
}

// An editor keeps the rows that were added to it, and still learns what may be pressed.
function morphSwitches(form, fresh) {
  const find = (root) => root.querySelectorAll("fieldset, button.primary");
  const [switches, others] = [find(form), find(fresh)];
  if (switches.length === others.length) switches.forEach((el, i) => (el.disabled = others[i].disabled));
}
