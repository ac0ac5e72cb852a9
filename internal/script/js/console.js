import { host } from "./host.js";

/** @param {unknown} value */
function show(value) {
  if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return "[object]"; // it has a cycle or a BigInt
  }
}

/** @param {unknown[]} values */
function log(...values) {
  const [format, ...rest] = values;
  const first = typeof format === "string" ? format.replace(/%[sdifjoO]/g, (slot) => (rest.length ? show(rest.shift()) : slot)) : format;
  host("log", [first, ...rest].map(show).join(" "));
}

export const console = { log, info: log, warn: log, error: log, debug: log, trace: log, dir: log, table: log };
