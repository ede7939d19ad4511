// Keeps the status page current and filters it, without a reload, which would lose the reader's place.

// A proxy may serve this page at /prefix, from where relative links would leave the prefix.
if (location.host && !location.pathname.endsWith("/")) location.replace(`${location.pathname}/${location.search}`);

const form = document.querySelector("form");
let latest = 0;

async function renew() {
  const [turn, live] = [++latest, document.getElementById("live")];
  const text = await fetch(location.href).then((answer) => answer.ok && answer.text(), () => false);
  if (turn !== latest) return;
  const fresh = text && new DOMParser().parseFromString(text, "text/html").getElementById("live");
  document.getElementById("unreachable").hidden = Boolean(fresh);
  live.classList.toggle("stale", !fresh);
  if (!fresh) return;
  const focused = live.contains(document.activeElement) && document.activeElement.getAttribute("href");
  live.replaceChildren(...fresh.childNodes);
  [...live.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

let typing;
form.addEventListener("input", () => {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  clearTimeout(typing);
  typing = setTimeout(renew, 150);
});
setInterval(renew, 30000);
