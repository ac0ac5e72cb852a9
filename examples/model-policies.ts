// Asks a model about each SQL statement. It needs host access, and `llm` in the config.
// If the model cannot be asked, the policy is skipped and the user is told.
import { allow, ask, chatCompletion, customPolicies } from "failproofai";

const instructions = `You review shell commands. Would this one read personal data, such as names or addresses?
Answer in JSON: {"personal": boolean, "why": string}`;

customPolicies.add({
  name: "personal-data",
  description: "The user confirms queries that a model thinks read personal data",
  match: { events: ["PreToolUse"], toolNames: ["Bash"] },
  fn: async (ctx) => {
    const command: string = ctx.toolInput?.command;
    if (!/\b(psql|mysql|sqlite3)\b/.test(command)) return allow();
    const { content } = await chatCompletion(
      [{ role: "system", content: instructions }, { role: "user", content: command }],
      { responseFormat: { type: "json_object" }, timeoutMs: 15_000 },
    );
    const review: { personal: boolean; why: string } = JSON.parse(content);
    return review.personal ? ask(review.why) : allow();
  },
});
