/** @type {{ id: number, due: number, run: () => void }[]} soonest first */
let timers = [];
export let lastTimer = 0;

/**
 * @param {(...args: unknown[]) => void} callback
 * @param {number} [delay]
 * @param {unknown[]} args
 */
export function setTimeout(callback, delay = 1, ...args) {
  const timer = { id: ++lastTimer, due: Date.now() + (delay >= 1 ? Number(delay) : 1), run: () => callback(...args) };
  timers.splice(timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
  return timer.id;
}

/** @param {number} id */
export function clearTimeout(id) {
  timers = timers.filter((timer) => timer.id !== id);
}

/** @param {number} id */
export function dropTimersSince(id) {
  timers = timers.filter((timer) => timer.id <= id);
}

/** Runs a timer that is due. Gives the milliseconds until the next tick, or nothing if none is set. */
export function tick() {
  if (timers.length === 0) return;
  const wait = timers[0].due - Date.now();
  if (wait > 0) return Math.min(wait + 1, 60000) | 0;
  timers.shift()?.run();
  return 0;
}
