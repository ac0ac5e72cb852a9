// Sends forms without leaving the page.
import { byId, on } from "./dom.js";
import { invalidate, refresh } from "./live.js";

const typingPause = 200;
const toastTime = 6000;
let typing = 0;
let toasting = 0;

/** @param {HTMLFormElement} form @param {HTMLElement | null} [button] */
function fieldsOf(form, button) {
  return [...new FormData(form, button)].map(([name, value]) => [name, String(value)]);
}

/** Filters live in the address. @param {HTMLFormElement} form */
function applyFilters(form) {
  clearTimeout(typing);
  const query = String(new URLSearchParams(fieldsOf(form).filter(([, value]) => value)));
  refresh({ address: location.pathname + (query && "?" + query), anew: true });
}

on("input", "form", (form) => {
  if (!(form instanceof HTMLFormElement)) return;
  if (form.id === "filters") {
    clearTimeout(typing);
    typing = window.setTimeout(applyFilters, typingPause, form);
  } else {
    form.dataset.edited = ""; // updates now leave it alone
  }
});

/** @param {string} html from our server @param {boolean} ok */
function toast(html, ok) {
  const box = byId("toast");
  box.innerHTML = html;
  clearTimeout(toasting);
  toasting = window.setTimeout(() => box.replaceChildren(), ok ? toastTime : 3 * toastTime);
}

/** @param {string} question @param {string} action @returns {Promise<boolean>} */
function confirmed(question, action) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  byId("question").textContent = question;
  byId("agree").textContent = action;
  dialog.showModal();
  // Not on "close", which comes later and could answer the next question.
  return new Promise((resolve) => {
    dialog.onsubmit = (event) => resolve(event.submitter?.id === "agree");
    dialog.oncancel = () => resolve(false);
  });
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  // Read first: an update may change the form while the question is open. Its field "action" hides form.action.
  const address = form.getAttribute("action") ?? "";
  const body = new URLSearchParams(fieldsOf(form, button));
  if (form.dataset.confirm && !(await confirmed(form.dataset.confirm, button?.textContent ?? ""))) return;
  form.ariaBusy = "true";
  const [ok, html] = await fetch(address, { method: "POST", body })
    .then(async (response) => /** @type {const} */ ([response.ok, await response.text()]))
    .catch(() => /** @type {const} */ ([false, ""]));
  const answer = html && !html.startsWith("<!") ? html : "The dashboard has stopped or was restarted. Open the address that it printed.";
  const inPlace = !form.matches(".inline") && (!ok || "answers" in form.dataset);
  /** @type {HTMLOutputElement} */ (form.querySelector("output")).innerHTML = inPlace ? answer : "";
  if (!inPlace) {
    toast(answer, ok);
    delete form.dataset.edited;
    invalidate();
    await refresh();
  }
  form.ariaBusy = null;
}

on("submit", "form:not([method=dialog])", (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement)) return;
  if (form.id === "filters") applyFilters(form);
  else if (!form.ariaBusy) send(form, event.submitter);
});
