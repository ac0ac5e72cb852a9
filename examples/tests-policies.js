// A Stop gate: the agent keeps working until the tests pass. It needs host access.
// Set the command in the config: "policyParams": { "tests-pass": { "command": "go test ./..." } }
import { execSync } from "node:child_process";
import { allow, customPolicies, deny } from "failproofai";

customPolicies.add({
  name: "tests-pass",
  description: "Holds the agent back while the tests fail",
  match: { events: ["Stop"] },
  fn: (ctx) => {
    const command = ctx.params.command ?? "npm test";
    try {
      execSync(command, { cwd: ctx.session.cwd, encoding: "utf8", timeout: 240_000, maxBuffer: 16 << 20 });
      return allow();
    } catch (error) {
      const { stdout, stderr } = /** @type {{ stdout: string, stderr: string }} */ (error);
      return deny(`\`${command}\` fails. Mend that before you stop.\n${(stdout + stderr).slice(-2000)}`);
    }
  },
});
