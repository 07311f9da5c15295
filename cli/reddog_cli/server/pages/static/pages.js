// Keeps a page live. It asks for the page again after the position that it shows. The server
// answers once the log has grown, and each part that is marked `data-live` takes its new content.

const { address = location.href, pause = 0 } = document.body.dataset;
const away = document.getElementById("away");
const PATIENCE_MS = 26_000; // The server answers within 20 seconds even if nothing has happened.
const RETRY_MS = 1_000;
// A browser keeps only six connections to a server. So a hidden page gives its own up, only so
// many pages wait on one, and any others ask each second.
const WAITING_PAGES = 4;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const next = (event) => new Promise((wake) => addEventListener(event, wake, { once: true }));

// A form may be half filled in, and an answer is the only word of what was just entered.
const KEPT = "form, #answer";

function merge(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) return void (old.data === fresh.data || (old.data = fresh.data));
  if (old.matches(KEPT) || old.isEqualNode(fresh)) return;
  if (old.id === "approvals" && fresh.querySelector(".request")) return addRequests(old, fresh);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else if (name !== "open") old.removeAttribute(name);
  }
  const rest = [...old.childNodes];
  for (const node of [...fresh.childNodes]) {
    const isTwin = (each) => each.nodeName === node.nodeName && each.id === node.id;
    const at = (node.id ? rest : rest.slice(0, 1)).findIndex(isTwin);
    if (at < 0) old.insertBefore(node, rest[0] ?? null);
    else {
      rest.splice(0, at).forEach((gone) => gone.remove());
      merge(rest.shift(), node);
    }
  }
  rest.forEach((gone) => gone.remove());
}

// No card may move under a finger. One that has been answered keeps its place while any waits.
function addRequests(old, fresh) {
  old.querySelector(":scope > p")?.remove();
  for (const card of old.children) card.inert = !fresh.querySelector(`#${card.id}`);
  old.append(...[...fresh.children].filter((card) => !document.getElementById(card.id)));
}

function show(page) {
  for (const part of document.querySelectorAll("[data-live]")) merge(part, page.getElementById(part.id));
  document.title = page.title;
  document.body.dataset.position = page.body.dataset.position ?? "";
}

async function refresh(request, mayWait) {
  const url = new URL(address, location.href);
  // A page that has lost the server asks for no wait, so that its warning goes at once.
  if (mayWait && away.hidden) url.searchParams.set("after", document.body.dataset.position);
  const response = await fetch(url, { signal: request.signal, headers: { "Reddog-Poll": "yes" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok && page.querySelector("[data-live]")) return show(page);
  if (![401, 403].includes(response.status)) throw new Error(response.statusText);
  // The sign-in has ended, or the display has been revoked.
  location.replace(address);
  await next("pageshow");
}

/** Call `work` with whether this page may keep a connection waiting, and give back the same. */
async function inTurn(work) {
  for (let turn = 0; turn < WAITING_PAGES; turn++) {
    const take = (lock) => lock && work(true).then(() => true);
    // Only a secure page has locks.
    if (await navigator.locks?.request(`wait ${turn}`, { ifAvailable: true }, take)) return true;
  }
  await work(false);
  return false;
}

async function follow() {
  let request;
  addEventListener("visibilitychange", () => request?.abort("hidden"));
  while (document.body.dataset.position) {
    while (document.hidden) await next("visibilitychange");
    request = new AbortController();
    const timer = setTimeout(() => request.abort(), PATIENCE_MS);
    let waited = true;
    try {
      waited = await inTurn((mayWait) => refresh(request, mayWait));
      away.hidden = true;
    } catch {
      away.hidden &&= request.signal.reason === "hidden";
    }
    clearTimeout(timer);
    await sleep(away.hidden && waited ? pause : RETRY_MS);
  }
}

// Browsers differ in what goes with an access key, so Alt alone is made to serve in all of them.
addEventListener("keydown", (event) => {
  if (!event.altKey || event.ctrlKey || event.metaKey) return;
  const target = document.querySelector(`[accesskey="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  target.focus();
  target.select?.();
  if (target.matches("button")) target.click();
});
addEventListener("click", ({ target }) => target.closest("#print") && print());
// A page that comes back from the history would hold a ref that has been used.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// What is typed next replaces a search that found nobody, and is never added to it.
document.querySelector("[type=search][autofocus]")?.select();

// Loading the answer to a form again then shows its page, and does not send the form.
history.replaceState(null, "", address);
follow();
