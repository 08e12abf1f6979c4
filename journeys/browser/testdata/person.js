// Finds controls as a person does: by the words on them, among those that can be seen and used.
window.person = {
  sees: (text) => document.body.innerText.includes(text),

  control(name, kinds = "a, button, summary, input, textarea, select") {
    const root = document.querySelector(":modal") ?? document.querySelector(".menu:popover-open") ?? document;
    const words = (el) => el?.innerText.trim().split("\n")[0].trim();
    const names = (el) => [el.ariaLabel, words(el.labels?.[0]), words(el)];
    const controls = [...root.querySelectorAll(kinds)];
    return controls.findLast((el) => names(el).includes(name) && el.checkVisibility() && !el.matches(":disabled") && !el.form?.ariaBusy);
  },

  // aim reports whether the control lies, at rest, under a point that it leaves in aimed.
  aim(name) {
    const el = person.control(name);
    if (!el) return false;
    el.scrollIntoView({ block: "center" });
    const box = el.getBoundingClientRect();
    const before = String(person.aimed);
    person.aimed = [box.x + box.width / 2, box.y + box.height / 2];
    return before === String(person.aimed) && (el.labels?.[0] ?? el).contains(document.elementFromPoint(...person.aimed));
  },

  field: (name) => person.control(name, "input, textarea"),

  select(name) {
    const el = person.field(name);
    el?.focus();
    el?.select();
    return el;
  },
};

const fault = (text) => (sessionStorage.faults = `${sessionStorage.faults ?? ""}\n${text}`);
addEventListener("error", (event) => fault(event.message));
addEventListener("unhandledrejection", (event) => fault(event.reason));
addEventListener("securitypolicyviolation", (event) => fault(`${event.violatedDirective} refused ${event.blockedURI}`));

// Counts requests for parts, so that a test can wait until a page is whole.
person.loading = 0;
const realFetch = fetch;
window.fetch = (url, options) => {
  if (!url.startsWith("/parts/")) return realFetch(url, options);
  person.loading++;
  return realFetch(url, options).then((response) => response.clone().text().then(() => response)).finally(() => person.loading--);
};
person.whole = async () => {
  for (let calm = 0; calm < 4; calm = person.loading ? 0 : calm + 1) await new Promise(requestAnimationFrame);
  return true;
};

// When the element that a test awaits has been drawn, in milliseconds since the navigation began.
person.painted = new Promise((resolve) => {
  const afterPaint = () => setTimeout(() => resolve(Math.round(performance.now())));
  const look = () => (document.querySelector(sessionStorage.awaited) ? afterPaint() : requestAnimationFrame(look));
  if (sessionStorage.awaited) look();
});
