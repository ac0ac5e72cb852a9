// Uses all that a policy can of Node. TestHostMatchesNode compares the results with Node's own.
import { execFileSync, execSync } from "node:child_process";
import fs, { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import * as files from "node:fs/promises";
import os from "os";
import path from "node:path";

const utf8 = /** @type {const} */ ({ encoding: "utf8" });
const wrong = /** @type {any} */ (7);
const server = process.env.SERVER;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {Response} r */
const seen = async (r) => [r.ok, r.status, r.statusText, r.url, r.headers.get("X-TWICE"), r.headers.has("x-none"), await r.text()];

/** @type {Record<string, () => unknown>} */
const probes = {
  env: () => [process.env.PAIR, process.env.EMPTY, process.env.ABSENT, "PAIR" in process.env, { ...process.env }.HOME],
  setEnv: () => ((process.env.SET = wrong), delete process.env.PAIR, [process.env.SET, execSync("echo $SET$PAIR", utf8)]),
  folders: () => [process.cwd(), os.homedir(), globalThis.process.cwd()],

  read: () => [readFileSync("work/sub/b.txt", "utf8"), fs.readFileSync("work/sub/b.txt").toString()],
  readAbsent: () => readFileSync("work/absent", utf8),
  readBelowFile: () => readFileSync("work/sub/b.txt/x", utf8),
  write: () => {
    writeFileSync("work/a.txt", "long text");
    writeFileSync("work/a.txt", "é\0");
    appendFileSync("work/a.txt", "2");
    writeFileSync("work/a.txt", "3", { flag: "a" });
    return readFileSync("work/a.txt", "utf-8");
  },
  writeAbsent: () => writeFileSync("work/absent/a", ""),
  writeFolder: () => writeFileSync("work", ""),
  list: () => readdirSync("work"),
  exists: () => ["work", "work/a.txt", "work/absent", "", wrong].map((name) => existsSync(name)),
  promises: async () => {
    await files.writeFile("work/c.txt", "1");
    await fs.promises.appendFile("work/c.txt", "2");
    return [await files.readFile("work/c.txt", utf8), await files.readdir("work"), await files.access("work")];
  },
  access: () => files.access("work/absent"),
  codes: () => Promise.all([files.readFile("work"), files.readdir("work/a.txt"), files.readdir("absent"), files.writeFile("work/a.txt", wrong)]
    .map((attempt) => attempt.catch((error) => error.code))),

  exec: () => [execSync("echo é | cat", utf8), execSync("echo hi").toString().trim(), `${execSync("true")}`],
  execOptions: () => execSync("pwd; cat; echo $ONLY$HOME", { ...utf8, cwd: "work", input: "in", env: { ONLY: "1" } }),
  execIgnored: () => [execSync("echo hi", { stdio: "ignore" }), execSync("echo hi", { ...utf8, stdio: ["ignore", "pipe", "ignore"] })],
  execInherited: () => execSync("echo hi", { stdio: "inherit" }),
  execFails: () => execSync("echo out; echo err >&2; exit 3", utf8),
  execFailsQuietly: () => execSync("exit 1", utf8),
  execKilled: () => execSync("kill -TERM $$", utf8),
  execTimeout: () => execSync("exec sleep 30", { ...utf8, timeout: 50 }),
  execFile: () => execFileSync("printf", ["%s|", "a b", "$HOME", ""], utf8),
  execFileOptions: () => execFileSync("pwd", { ...utf8, cwd: "work/sub" }),
  execFileFails: () => execFileSync("sh", ["-c", "exit 2"], utf8),
  execFileAbsent: () => execFileSync("no-such-program", utf8),
  execFolderAbsent: () => execSync("true", { ...utf8, cwd: "absent" }),
  execTooMuch: () => Promise.resolve().then(() => execSync("yes", { maxBuffer: 10 })).catch((error) => error.code),

  timers: async () => {
    /** @type {string[]} */
    const order = [];
    const last = sleep(20);
    setTimeout((word) => order.push(word), 0, "first");
    setTimeout(() => order.push("second"));
    clearTimeout(setTimeout(() => order.push("cleared")));
    Promise.resolve().then(() => order.push("job"));
    await last;
    return order;
  },

  get: async () => seen(await fetch(`${server}/echo`)),
  post: async () => (await fetch(`${server}/echo`, { method: "post", headers: { "X-Note": "n" }, body: "é" })).json(),
  notFound: async () => seen(await fetch(`${server}/absent`)),
  redirect: async () => [await seen(await fetch(`${server}/moved`)), (await fetch(`${server}/moved`, { redirect: "manual" })).status],
  abort: () => fetch(`${server}/silent`, { signal: AbortSignal.timeout(30) }).catch((error) => [error.name, error.message]),
  race: () => Promise.race([fetch(`${server}/silent`, { signal: AbortSignal.timeout(1000) }), sleep(1).then(() => "timer")]),
  unreachable: () => fetch("nonsense://x").catch((error) => [error instanceof TypeError, error.message]),

  localTime: () => [new Date(0).getHours(), new Date(0).getTimezoneOffset(), new Date(2020, 0, 1).toISOString()],
  separators: () => [path.sep, path.delimiter],
};

let seed = 1;
/** @param {number} n */
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const segments = ["", ".", "..", "a", "b.txt", ".env", "c.d.ts", "e.", "é"];
const randomPath = () => ["", "/"][random(2)] + Array.from({ length: 1 + random(4) }, () => segments[random(segments.length)]).join("/");

for (let i = 0; i < 300; i++) {
  const [a, b] = [randomPath(), randomPath()];
  // Node's answers for a path that starts with two slashes, or is "/..", disagree with each other.
  const parts = a.startsWith("//") || /^\/\.\.\/*$/.test(a) ? [] : [path.dirname(a), path.parse(a), path.format(path.parse(a))];
  probes[`path ${a} ${b}`] = () => [
    path.normalize(a), path.join(a, b), path.resolve(a, b), path.relative(a, b), path.isAbsolute(a),
    path.basename(a), path.basename("x/" + segments[3 + (i % 6)], ".txt"), path.extname(a), ...parts,
  ];
}

export async function probe() {
  const lines = [];
  for (const [name, run] of Object.entries(probes)) {
    try {
      lines.push(`${name}: ${JSON.stringify(await run())}`);
    } catch (error) {
      const { message, code, status, signal, stdout, stderr } = /** @type {any} */ (error);
      lines.push(`${name} throws ${JSON.stringify({ message, code, status, signal, stdout: stdout ?? "", stderr: stderr ?? "" })}`);
    }
  }
  writeFileSync("work/results", lines.join("\n"));
}
