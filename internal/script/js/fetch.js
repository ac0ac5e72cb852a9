import { request, requireText } from "./host.js";

/** @typedef {{ due: number, aborted: boolean }} Signal */

export const AbortSignal = {
  /**
   * @param {number} milliseconds
   * @returns {Signal}
   */
  timeout(milliseconds) {
    const due = Date.now() + milliseconds;
    return {
      due,
      get aborted() {
        return Date.now() >= due;
      },
    };
  },
};

/**
 * @param {string} url
 * @param {{ method?: string, headers?: Record<string, string> | string[][], body?: string, redirect?: string, signal?: Signal }} [options]
 */
export async function fetch(url, { method = "GET", headers = {}, body, redirect, signal } = {}) {
  const pairs = Array.isArray(headers) ? headers : Object.entries(headers);
  const sent = Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), String(value)]));
  if (body != null) sent["content-type"] ??= "text/plain;charset=UTF-8";
  const answer = await request("fetch", {
    url: String(url), method: method.toUpperCase(), headers: sent, body: requireText(body ?? "", "body"), redirect,
    timeoutMs: signal && signal.due - Date.now(),
  });
  /** @type {Map<string, string>} */
  const received = new Map(Object.entries(answer.headers));
  return {
    url: answer.url,
    status: answer.status,
    statusText: answer.statusText,
    ok: answer.status >= 200 && answer.status < 300,
    headers: {
      get: (/** @type {string} */ name) => received.get(name.toLowerCase()) ?? null,
      has: (/** @type {string} */ name) => received.has(name.toLowerCase()),
      [Symbol.iterator]: () => received.entries(),
    },
    text: async () => answer.body,
    json: async () => JSON.parse(answer.body),
  };
}
