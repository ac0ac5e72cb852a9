import { host, requireText } from "../host.js";

/** @type {string} */
export const sep = host("path", "separator");
export const delimiter = sep === "/" ? ":" : ";";

/** @param {string | undefined} char */
const isSep = (char) => char === "/" || char === sep;

/** @param {string} path */
function rootOf(path) {
  const volume = host("path", "volume", requireText(path, "path"));
  return path.slice(0, volume.length + Number(isSep(path[volume.length])));
}

/**
 * Finds the last part of a path.
 * @param {string} path
 */
function lastPart(path) {
  const root = rootOf(path);
  let end = path.length;
  while (end > root.length && isSep(path[end - 1])) end--;
  let start = end;
  while (start > root.length && !isSep(path[start - 1])) start--;
  return { root, dir: path.slice(0, Math.max(start - 1, root.length)), base: path.slice(start, end) };
}

/** @param {string} path */
export function isAbsolute(path) {
  return isSep(rootOf(path).at(-1));
}

/** @param {string} path */
export function normalize(path) {
  const clean = host("path", "clean", requireText(path, "path"));
  return isSep(path.at(-1)) && !clean.endsWith(sep) ? clean + sep : clean;
}

/** @param {string[]} paths */
export function join(...paths) {
  return normalize(paths.filter((path) => requireText(path, "path")).join(sep));
}

/**
 * @param {string[]} paths
 * @returns {string}
 */
export function resolve(...paths) {
  const first = paths.findLastIndex(isAbsolute);
  return host("path", "clean", first < 0 ? join(host("cwd"), ...paths) : join(...paths.slice(first)));
}

/**
 * @param {string} from
 * @param {string} to
 */
export function relative(from, to) {
  const path = host("path", "relative", resolve(from), resolve(to));
  return path === "." ? "" : path;
}

/** @param {string} path */
export function dirname(path) {
  return lastPart(path).dir || ".";
}

/** @param {string} path */
export function basename(path, suffix = "") {
  const { base } = lastPart(path);
  if (path === suffix) return "";
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

/** @param {string} path */
export function extname(path) {
  const { base } = lastPart(path);
  const dot = base.lastIndexOf(".");
  return dot > 0 && base !== ".." ? base.slice(dot) : "";
}

/** @param {string} path */
export function parse(path) {
  const { root, dir, base } = lastPart(path);
  const ext = extname(path);
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @param {Partial<ReturnType<typeof parse>>} parts */
export function format({ root = "", dir, base, name = "", ext = "" }) {
  const last = base || name + (ext && !ext.startsWith(".") ? "." : "") + ext;
  return !dir || dir === root ? root + last : dir + sep + last;
}
