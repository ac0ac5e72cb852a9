/** @param {string} id of an element that the layout always has */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Listens on the document, since pages replace their elements as they update.
 * @template {keyof DocumentEventMap} Name
 * @param {Name} name
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[Name]) => void} handle
 */
export function on(name, selector, handle) {
  document.addEventListener(name, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/** Where the part of the window begins that no bar covers. */
export function visibleTop() {
  return Math.max(0, document.querySelector(".session > .filters")?.getBoundingClientRect().bottom ?? 0);
}
