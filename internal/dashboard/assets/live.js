// Keeps a page current: it fetches its own address again and changes only what differs.
import { byId, on, visibleTop } from "./dom.js";
import { highlightSearch, renderMarkdown } from "./text.js";

const interval = 2000;
const pendingInterval = 400;
// What the user has typed, or was answered, is no update's to change.
const usersOwn = "output, [data-edited], #filters :is(input, select)";

let live = localStorage.getItem("live") !== "off";
let version = "";
let timer = 0;
let request = new AbortController();

/**
 * Fetches the page, or a variant of it that then takes its place in the history.
 * @param {{address?: string, anew?: boolean}} [options] anew lets the server say which entries are open
 */
export async function refresh({ address, anew = false } = {}) {
  if (address) history.replaceState(null, "", address);
  clearTimeout(timer);
  request.abort();
  const { signal } = (request = new AbortController());
  const started = performance.now();
  try {
    const response = await fetch(location.href, { signal, headers: { "If-None-Match": version } });
    if (response.status === 401) throw new Error("the dashboard was restarted, with a new token");
    if (response.status !== 304) {
      show(new DOMParser().parseFromString(await response.text(), "text/html"), anew);
      version = response.headers.get("ETag") ?? "";
    }
    showState(true);
  } catch {
    if (signal.aborted) return;
    showState(false);
  }
  schedule(performance.now() - started);
}

/** Has the next refresh redraw the page even if the server's version is the same. */
export function invalidate() {
  version = "";
}

/** @param {number} cost of the last refresh, so that a slow page takes no more than a fifth of a core */
function schedule(cost) {
  clearTimeout(timer);
  const pending = byId("main").hasAttribute("data-pending");
  if (document.hidden || !(live || pending)) return;
  timer = window.setTimeout(refresh, pending ? pendingInterval : Math.max(interval, 4 * cost));
}

/** @param {Document} page @param {boolean} anew */
function show(page, anew) {
  const next = page.querySelector("main");
  if (!next) return;
  renderMarkdown(next);
  const landmarks = scrollY > 0 ? visibleRows() : [];
  Idiomorph.morph(byId("main"), next, {
    callbacks: {
      beforeNodeMorphed: (node) => !(node instanceof Element && node.matches(usersOwn)),
      beforeAttributeUpdated: (name) => anew || name !== "open",
    },
  });
  const kept = landmarks.find(({ row }) => row.isConnected);
  if (kept) scrollBy(0, kept.row.getBoundingClientRect().top - kept.top);
  document.title = page.title;
  highlightSearch();
  document.dispatchEvent(new Event("updated"));
}

/** The rows by which the reader's place is kept when others come or go above them. */
function visibleRows() {
  const from = visibleTop();
  return [...document.querySelectorAll(".entry, tr[id], .policy")]
    .map((row) => ({ row, top: row.getBoundingClientRect().top }))
    .filter(({ row, top }) => top + row.clientHeight > from && top < innerHeight);
}

/** @param {boolean} connected */
function showState(connected) {
  const button = byId("live");
  button.textContent = !connected ? "Offline" : live ? "Live" : "Paused";
  button.setAttribute("aria-pressed", String(live));
  button.classList.toggle("offline", !connected);
}

on("click", "#live", () => {
  live = !live;
  localStorage.setItem("live", live ? "on" : "off");
  showState(true);
  if (live) refresh();
  else schedule(0);
});

document.addEventListener("visibilitychange", () => (live && !document.hidden ? refresh() : schedule(0)));

renderMarkdown(document);
highlightSearch();
showState(true);
schedule(0);
