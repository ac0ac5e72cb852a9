// The smallest useful policy: a rule about the text of a command.
import { allow, customPolicies, deny } from "failproofai";

customPolicies.add({
  name: "no-production-database",
  description: "Keeps the agent away from the production database",
  match: { events: ["PreToolUse"], toolNames: ["Bash"] },
  fn: (ctx) =>
    ctx.toolInput?.command.includes("db.prod.internal")
      ? deny("That is the production database. Use db.staging.internal.")
      : allow(),
});
