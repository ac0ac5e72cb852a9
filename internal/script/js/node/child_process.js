// Text only: where Node gives a Buffer, these give its UTF-8 text.
import { host, reach, refuseOptions, requireText } from "../host.js";
import { loadedEnv } from "../env.js";

/**
 * @typedef {object} Options
 * @property {string} [cwd]
 * @property {Record<string, string | undefined>} [env]
 * @property {string} [input]
 * @property {number} [timeout]
 * @property {number} [maxBuffer]
 * @property {string} [encoding]
 * @property {string | (string | null)[]} [stdio]
 * @property {string | boolean} [shell]
 * @property {boolean} [windowsHide]
 * @property {string} [killSignal]
 */

/**
 * @param {string} file
 * @param {string[]} args
 * @param {Options} options
 * @returns {string | null}
 */
function run(file, args, { cwd, env, input, timeout, maxBuffer = 1 << 20, encoding, stdio, shell, windowsHide, killSignal, ...rest }) {
  refuseOptions("execSync", { ...rest, encoding: !/^(utf-?8|buffer)$/i.test(encoding ?? "utf8") });
  const line = [requireText(file, "file"), ...args].join(" ");
  const target = typeof shell === "string" ? { file: shell, args: ["-c", line] } : shell ? { file: line, shell } : { file, args: args.map(String) };
  const variables = env ?? loadedEnv();
  const pairs = variables && Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  const end = reach("child_process", JSON.stringify({ ...target, cwd, env: pairs, input, timeout, maxBuffer: Math.min(maxBuffer, 1 << 30) }));
  ["stdout", "stderr"].forEach((stream, i) => {
    const mode = (Array.isArray(stdio) ? stdio[i + 1] : stdio) ?? "pipe";
    if (mode === "inherit" && end[stream]) host("log", end[stream]); // our own output carries the hook's answer
    if (mode !== "pipe") end[stream] = null;
  });
  if (end.status === 0) return end.stdout;
  const program = shell === true ? "/bin/sh" : target.file;
  const message = end.code ? `spawnSync ${program} ${end.code}` : `Command failed: ${line}${end.stderr ? `\n${end.stderr}` : ""}`;
  throw Object.assign(new Error(message), end);
}

/** @type {(command: string, options?: Options) => string | null} */
export const execSync = (command, options) => run(command, [], { ...options, shell: options?.shell || true });

/** @type {(file: string, args?: string[] | Options, options?: Options) => string | null} */
export const execFileSync = (file, args, options) => (Array.isArray(args) ? run(file, args, options ?? {}) : run(file, [], args ?? options ?? {}));
