// Rules on what a call would do. They hold for every tool, and behind `cd`, `env` or `sh -c`.
import { ask, customPolicies, deny } from "failproofai";

customPolicies.add({
  name: "keep-migrations",
  description: "Migrations are added, and never deleted or moved",
  match: { events: ["PreToolUse"] },
  fn: ({ effects }) => {
    const lost = effects.files.find((file) => ["delete", "move"].includes(file.op) && /\/migrations(\/|$)/.test(file.path));
    if (lost) return deny(`${lost.path} may already have been applied. Add a new migration instead.`);
  },
});

customPolicies.add({
  name: "confirm-deploy",
  description: "The user confirms each deployment",
  match: { events: ["PreToolUse"] },
  fn: ({ effects }) => {
    const deploy = effects.calls.find((call) => call.name === "fly" && call.args[0] === "deploy");
    if (deploy) return ask(`\`${deploy.text}\` deploys the app.`);
  },
});
