// The way out of the engine. host.go serves it, and decides what a script may do.

/** @type {(operation: string, ...args: (string | number)[]) => any} */
export const host = Reflect.get(globalThis, "__host");

/** @type {Map<number, (envelope: string) => void>} */
export const awaited = new Map();
let requests = 0;

/** @param {string} envelope */
function unwrap(envelope) {
  const { value, error } = JSON.parse(envelope);
  if (!error) return value;
  throw Object.assign(error.name === "TypeError" ? new TypeError() : new Error(), error);
}

/**
 * Carries out an operation that needs host access.
 * @param {string} operation
 * @param {(string | number)[]} args
 */
export function reach(operation, ...args) {
  return unwrap(host(operation, ...args));
}

/**
 * Carries one out in the background.
 * @param {string} operation
 * @param {object} details
 */
export async function request(operation, details) {
  const id = ++requests;
  reach(operation, id, JSON.stringify(details));
  return unwrap(await new Promise((resolve) => awaited.set(id, resolve)));
}

/**
 * Refuses an option that only Node has, rather than ignore it.
 * @param {string} caller
 * @param {object} rest what is left of the options once the known ones are taken
 */
export function refuseOptions(caller, rest) {
  for (const [name, value] of Object.entries(rest)) {
    if (value) throw new TypeError(`the option ${name} of ${caller} is not available to policies`);
  }
}

/**
 * @param {unknown} value
 * @param {string} name
 */
export function requireText(value, name) {
  if (typeof value === "string") return value;
  throw Object.assign(new TypeError(`The "${name}" argument must be of type string`), { code: "ERR_INVALID_ARG_TYPE" });
}
