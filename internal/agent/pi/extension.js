import { Guard, textBlocks } from "../plugin/bridge.js";

const guard = new Guard("pi");

/**
 * The parts of Pi's extension API that are used here.
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined }} sessionManager
 * @property {{ confirm(title: string, text: string): Promise<boolean>, notify(text: string, level: string): void }} ui
 *
 * @typedef {object} Pi
 * @property {(event: string, handler: (event: any, ctx: Context) => Promise<unknown>) => void} on
 * @property {(message: object, options: object) => void} sendMessage
 */

/** @param {Context} ctx @param {object} fields */
const payload = ({ cwd, sessionManager }, fields) => ({
  cwd,
  session_id: sessionManager.getSessionId(),
  transcript_path: sessionManager.getSessionFile(),
  ...fields,
});

/** @param {{ toolName: string, toolCallId: string, input: unknown }} event */
const call = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });

/** @param {string} content */
const message = (content) => ({ customType: "failproofai", content, display: true });

/** @param {Context} ctx @param {string | undefined} text */
function tellUser(ctx, text) {
  if (text && ctx.hasUI) ctx.ui.notify(text, "warning");
  else if (text) console.error(text);
}

/** @param {Pi} pi */
export default function (pi) {
  /** @param {Context} ctx @param {{ context?: string, notice?: string }} answer */
  function passOn(ctx, { context, notice }) {
    tellUser(ctx, notice);
    if (context) pi.sendMessage(message(context), { deliverAs: "nextTurn" });
  }

  pi.on("session_start", async (event, ctx) => {
    passOn(ctx, await guard.send(event.type, payload(ctx, { source: event.reason })));
  });

  pi.on("input", async (event, ctx) => {
    const answer = await guard.send(event.type, payload(ctx, { prompt: event.text }));
    passOn(ctx, answer);
    tellUser(ctx, answer.block);
    return { action: answer.block ? "handled" : "continue" };
  });

  pi.on("tool_call", async (event, ctx) => {
    const { block, ask, notice } = await guard.beforeTool(event.type, payload(ctx, call(event)));
    tellUser(ctx, notice);
    if (ask && ctx.hasUI) {
      return (await ctx.ui.confirm("Run this call?", ask)) ? undefined : { block: true, reason: `The user declined. ${ask}` };
    }
    return block ? { block: true, reason: block } : undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    const result = { content: event.content, details: event.details, structuredContent: event.structuredContent };
    const { output, withhold, context, notice } = await guard.afterTool(event.type, payload(ctx, { ...call(event), tool_response: result }));
    tellUser(ctx, notice);
    if (!output && !withhold && !context) return undefined;
    const safe = withhold ? { content: textBlocks(withhold), details: {} } : (output ?? result);
    return { ...safe, content: [...safe.content, ...textBlocks(context)] };
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return undefined;
    const { block, notice } = await guard.stop(event.type, payload(ctx, {}));
    tellUser(ctx, notice);
    return block ? { entries: [...event.entries, { type: "custom_message", ...message(block) }], continue: true } : undefined;
  });

  pi.on("session_shutdown", async (event, ctx) => {
    await guard.send(event.type, payload(ctx, { reason: event.reason }));
  });
}
