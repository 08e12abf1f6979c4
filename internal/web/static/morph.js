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

// served holds the last value from the server of attributes that the person can change too. Theirs stays until that value changes.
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
  if (el.matches(".editor[data-edited]")) return morphDisabled(el, fresh);

  const was = served.get(el) ?? {};
  const now = { open: fresh.hasAttribute("open"), src: fresh.dataset.src };
  const untouched = { style: true, "data-edited": true, open: now.open === !!was.open, "data-src": now.src === was.src };
  for (const name of new Set([...el.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (untouched[name] || value === el.getAttribute(name)) continue;
    if (value === null) el.removeAttribute(name);
    else el.setAttribute(name, value);
  }
  if (served.has(el)) served.set(el, now);
  // A part's content comes from its own request.
  if (!now.src) morphChildren(el.content ?? el, fresh.content ?? fresh);
}

// An edited editor keeps its fields and added rows, and takes from the server only which controls are disabled.
function morphDisabled(form, fresh) {
  const find = (root) => root.querySelectorAll("fieldset, button.primary");
  const [switches, others] = [find(form), find(fresh)];
  if (switches.length === others.length) switches.forEach((el, i) => (el.disabled = others[i].disabled));
}
