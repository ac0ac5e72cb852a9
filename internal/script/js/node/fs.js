// Text only: where Node gives a Buffer, these give its UTF-8 text.
import { reach, refuseOptions, requireText } from "../host.js";

/** @typedef {string | { encoding?: string, flag?: string } | null} Options */

/**
 * Checks the options, and gives their flag.
 * @param {string} caller
 * @param {Options | undefined} options
 */
function flagOf(caller, options) {
  const { encoding, flag, ...rest } = typeof options === "string" ? { encoding: options } : (options ?? {});
  refuseOptions(caller, { ...rest, encoding: !/^utf-?8$/i.test(encoding ?? "utf8"), flag: !/^[rwa]$/.test(flag ?? "r") });
  return flag;
}

/** @type {(path: string) => boolean} */
export const existsSync = (path) => reach("exists", typeof path === "string" ? path : "");

/** @type {(path: string, options?: Options) => string} */
export const readFileSync = (path, options) => {
  flagOf("readFile", options);
  return reach("readFile", requireText(path, "path"));
};

/** @type {(path: string, options?: Options) => string[]} */
export const readdirSync = (path, options) => {
  flagOf("readdir", options);
  return reach("readdir", requireText(path, "path"));
};

/** @type {(path: string, data: string, options?: Options) => void} */
export const writeFileSync = (path, data, options) => {
  reach(flagOf("writeFile", options) === "a" ? "appendFile" : "writeFile", requireText(path, "path"), requireText(data, "data"));
};

/** @type {(path: string, data: string, options?: Options) => void} */
export const appendFileSync = (path, data, options) => {
  reach(flagOf("appendFile", options) === "w" ? "writeFile" : "appendFile", requireText(path, "path"), requireText(data, "data"));
};

/**
 * @template {unknown[]} Args, Result
 * @param {(...args: Args) => Result} operation
 * @returns {(...args: Args) => Promise<Result>}
 */
const promised = (operation) => async (...args) => operation(...args);

export const promises = {
  readFile: promised(readFileSync),
  readdir: promised(readdirSync),
  writeFile: promised(writeFileSync),
  appendFile: promised(appendFileSync),
  access: promised((/** @type {string} */ path, /** @type {number=} */ mode) => {
    refuseOptions("access", { mode });
    if (existsSync(path)) return;
    throw Object.assign(new Error(`ENOENT: no such file or directory, access '${path}'`), { code: "ENOENT", path });
  }),
};
