// Keeps a page live. It asks for the page again after the position that it shows. The server
// answers once the log has grown, and each part that is marked `data-live` takes its new content.

const { address = location.href, pause = 0 } = document.body.dataset;
const away = document.getElementById("away");
const PATIENCE_MS = 26_000; // The server answers within 20 seconds even if nothing has happened.
const RETRY_MS = 1_000;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const next = (event) => new Promise((wake) => addEventListener(event, wake, { once: true }));

function show(page) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== part.innerHTML) {
      const focused = part.contains(document.activeElement) && document.activeElement.id;
      part.replaceChildren(...fresh.childNodes);
      if (focused) document.getElementById(focused)?.focus();
    }
  }
  document.body.dataset.position = page.body.dataset.position;
}

async function refresh(request) {
  const url = new URL(address, location.href);
  // A page that has lost the server asks for no wait, so that its warning goes at once.
  if (away.hidden) url.searchParams.set("after", document.body.dataset.position);
  const response = await fetch(url, { signal: request.signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const { position, forms } = page.body.dataset;
  if (position && forms === document.body.dataset.forms) return show(page);
  if (!position && ![401, 403].includes(response.status)) throw new Error(response.statusText);
  // The sign-in has ended, the display has been revoked, or the page needs other forms.
  location.replace(address);
  await next("pageshow");
}

async function follow() {
  let request;
  // A browser keeps only six connections to a server, so a hidden tab gives its own up.
  addEventListener("visibilitychange", () => request?.abort("hidden"));
  for (;;) {
    while (document.hidden) await next("visibilitychange");
    request = new AbortController();
    const timer = setTimeout(() => request.abort(), PATIENCE_MS);
    try {
      await refresh(request);
      away.hidden = true;
    } catch {
      away.hidden &&= request.signal.reason === "hidden";
    }
    clearTimeout(timer);
    await sleep(away.hidden ? pause : RETRY_MS);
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

if (document.body.dataset.position) {
  // Loading the answer to a form again then shows it, and does not send the form.
  history.replaceState(null, "", address);
  follow();
}
