// The pages' script: the theme and the keys here, and the rest in the modules that it imports.
import { on } from "./dom.js";
import "./forms.js";
import { step } from "./timeline.js";

on("click", "#theme", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  // In a cookie, so that the next page arrives in the right colours.
  document.cookie = `failproofai-theme=${dataset.theme}; path=/; max-age=31536000; samesite=strict`;
});

/** @type {Record<string, () => void>} */
const keys = {
  "/": () => document.getElementById("search")?.focus(),
  j: () => step(".entry", true),
  k: () => step(".entry", false),
  n: () => document.getElementById("next-block")?.click(),
  p: () => document.getElementById("previous-block")?.click(),
};

on("keydown", "*", (element, event) => {
  const typing = element.matches("input:not([type=radio]), textarea, select, dialog *");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});
