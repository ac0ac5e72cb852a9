// Runs before each policy file: it provides the globals, and the entry point that machine.go calls.
/** @import { PolicyContext } from "failproofai" */
import { console } from "./console.js";
import { getCustomHooks } from "./failproofai.js";
import { AbortSignal, fetch } from "./fetch.js";
import { awaited, host } from "./host.js";
import { cwd, env } from "./node/process.js";
import { clearTimeout, dropTimersSince, lastTimer, setTimeout, tick } from "./timers.js";

/** @param {any} error */
function failed(error) {
  const text = error instanceof Error || typeof error !== "object" ? String(error) : JSON.stringify(error);
  host("fail", error?.cause ? `${text}: ${error.cause}` : text, String(error?.stack));
}

function loaded() {
  const declared = getCustomHooks().map(({ name, description, match }) => {
    return { name, description: String(description ?? ""), events: match?.events, tools: match?.toolNames };
  });
  host("answer", JSON.stringify(declared));
}

/** @param {string[]} fields */
function context(fields) {
  const [eventType, rawHookEventName, cli, toolName, sessionId, transcriptPath, cwd, permissionMode] =
    fields.map((field) => field || undefined);
  const session = { sessionId, transcriptPath, cwd, permissionMode, hookEventName: eventType, rawHookEventName, cli };
  const ctx = { eventType, cli, toolName, session };
  for (const part of ["payload", "toolInput", "params", "effects"]) {
    const enumerable = part !== "effects"; // logging or copying ctx starts no analysis
    /** @type {unknown} */
    let value;
    Object.defineProperty(ctx, part, {
      enumerable,
      get: () => (value ??= JSON.parse(host("context", part)) ?? undefined),
      set: (other) => (value = other),
    });
  }
  return /** @type {PolicyContext} */ (ctx);
}

/**
 * @param {string} name
 * @param {string[]} fields
 */
async function judge(name, ...fields) {
  const earlierTimers = lastTimer;
  try {
    const hook = getCustomHooks().findLast((hook) => hook.name === name);
    const { decision, reason } = (await hook?.fn(context(fields))) ?? { decision: "allow" };
    if (!["allow", "instruct", "ask", "deny"].includes(decision)) {
      throw new TypeError("a policy must return allow(), instruct(), ask(), deny() or nothing");
    }
    host("answer", `${decision} ${String(reason ?? "")}`);
  } catch (error) {
    failed(error);
  }
  dropTimersSince(earlierTimers); // they would go off in another policy's time
}

/**
 * @param {number} id
 * @param {string} envelope
 */
function reply(id, envelope) {
  awaited.get(id)?.(envelope);
  awaited.delete(id);
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const entries = { loaded, failed, tick, reply, judge: (name, ...fields) => void judge(name, ...fields) };

/** @type {(entry: string, ...args: unknown[]) => unknown} */
const __enter = (entry, ...args) => entries[entry](...args);

// Many pure packages glance at a variable such as NODE_ENV as they load. That should not take trust.
const __p_process = {
  cwd,
  get env() {
    return host("loadingBarred") ? {} : env;
  },
};

Object.assign(globalThis, { __enter, __p_process, console, fetch, AbortSignal, setTimeout, clearTimeout, process: { env, cwd } });
