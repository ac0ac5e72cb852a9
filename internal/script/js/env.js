import { reach } from "./host.js";

/** @type {Record<string, string> | undefined} */
let variables;

// Read on first use, since that is what takes host access.
function load() {
  return (variables ??= Object.fromEntries(reach("process.env").map((/** @type {string} */ pair) => pair.split(/(?<=.)=(.*)/s))));
}

/** @type {Record<string, string | undefined>} */
export const env = new Proxy({}, {
  get: (_, name) => Reflect.get(load(), name),
  set: (_, name, value) => Reflect.set(load(), name, String(value)),
  has: (_, name) => name in load(),
  deleteProperty: (_, name) => Reflect.deleteProperty(load(), name),
  ownKeys: () => Reflect.ownKeys(load()),
  getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(load(), name),
});

/** The variables if the script has used them, and so may have changed them. */
export const loadedEnv = () => variables;
