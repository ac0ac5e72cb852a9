import { reach } from "../host.js";

/** @returns {string} */
export function homedir() {
  return reach("os.homedir");
}
