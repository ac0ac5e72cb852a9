// Moves about a session: by entry, by block, and on to the entries that are not loaded yet.
import { on, visibleTop } from "./dom.js";
import { refresh } from "./live.js";

/** @param {HTMLElement} entry */
function goTo(entry) {
  entry.focus({ preventScroll: true });
  entry.scrollIntoView({ block: entry.clientHeight < innerHeight / 2 ? "center" : "start" });
}

/**
 * Goes to the next entry that matches, counting from the one in focus, or else from the first in view.
 * @param {string} selector
 * @param {boolean} forwards
 */
export function step(selector, forwards) {
  const entries = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".entry")]);
  const inView = entries.filter((entry) => {
    const { top, bottom } = entry.getBoundingClientRect();
    return bottom > visibleTop() && top < innerHeight;
  });
  const focused = inView.find((entry) => entry.contains(document.activeElement));
  const here = entries.indexOf(focused ?? inView[0]);
  const candidates = forwards ? entries.slice(Math.max(0, focused ? here + 1 : here)) : entries.slice(0, Math.max(0, here)).reverse();
  const next = candidates.find((entry) => entry.matches(selector));
  if (next) goTo(next);
  return Boolean(next);
}

// The button must not take the focus, which marks the reader's place.
on("mousedown", "#next-block, #previous-block", (_, event) => event.preventDefault());

on("click", "a#next-block, a#previous-block", (link, event) => {
  if (step(".blocked", link.id === "next-block")) event.preventDefault();
});

on("click", "a[data-in-place]", (link, event) => {
  event.preventDefault();
  refresh({ address: link.getAttribute("href") ?? "" });
});

on("keydown", ".entry", (entry, event) => {
  if (event.key === "Enter" && event.target === entry) entry.querySelector("summary")?.click();
});

const end = new IntersectionObserver(
  (changes) => changes.at(-1)?.isIntersecting && document.getElementById("later")?.click(),
  { rootMargin: "600px" },
);

function watchEnd() {
  end.disconnect();
  const later = document.getElementById("later");
  if (later) end.observe(later);
}

const target = document.querySelector(".entry.target");
if (target instanceof HTMLElement) goTo(target);
document.addEventListener("updated", watchEnd);
watchEnd();
