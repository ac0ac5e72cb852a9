//go:build e2e && linux

package e2e

import "testing"

func TestClaudeCodeInstallAndUninstall(t *testing.T) {
	const file, settings = "~/.claude/settings.json", "{\n\t\"env\": {\"GREETING\": \"hello\"}\n}\n"
	r := newRig(t, claudeCode)
	r.Write(file, settings)
	guarded := r.shell("touch guarded; false && sudo true")

	r.install()
	r.failproofai("doctor")
	r.play(guarded, r.shell(`touch "$GREETING"`)).mustSee("Blocked by failproofai: `sudo")
	if r.exists("guarded") || !r.exists("hello") {
		t.Errorf("the guarded call ran: %v; the harmless one ran: %v", r.exists("guarded"), r.exists("hello"))
	}

	r.failproofai("policies", "--uninstall")
	if got := r.Read(file); got != settings {
		t.Errorf("uninstalling left the settings as\n%s", got)
	}
	if r.play(guarded); !r.exists("guarded") {
		t.Error("the call is still stopped")
	}
}
