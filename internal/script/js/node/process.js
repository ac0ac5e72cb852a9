import { env as variables } from "../env.js";
import { host } from "../host.js";

export const env = variables;

/** @returns {string} */
export function cwd() {
  return host("cwd");
}
