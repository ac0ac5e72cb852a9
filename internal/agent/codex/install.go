package codex

import (
	"cmp"

	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/jsonfile"
	"failproofai/internal/policy"
)

// Detect implements agent.Agent.
func (Agent) Detect() bool { return agent.Present(configDir(), "codex") }

// File implements agent.Agent.
func (Agent) File(t agent.Target) string { return t.Place(configDir(), ".codex", "hooks.json") }

func (a Agent) hookFile(t agent.Target) agent.HookFile {
	return agent.HookFile{
		Path: a.File(t),
		// The TypeScript program leaves a "version", which installing removes.
		Check:   func(doc *jsonfile.Doc) error { return checkHooks(doc, "version") },
		Prepare: func(doc *jsonfile.Doc) error { doc.Delete("version"); return nil },
	}
}

// checkHooks finds the faults for which Codex ignores a whole file, but for one top-level key.
func checkHooks(doc *jsonfile.Doc, excused string) error {
	for _, key := range doc.Keys() {
		if key != "hooks" && key != "description" && key != excused {
			return doc.Errorf([]string{key}, "%q is not valid here", key)
		}
	}
	faults := []error{agent.NoBOM(doc), doc.Strict(), doc.Decode(new(map[string]any), "hooks")}
	for _, e := range events {
		faults = append(faults, doc.Decode(new([]agent.Group), "hooks", e.Native))
	}
	return cmp.Or(faults...)
}

// Wanted implements agent.Agent.
func (a Agent) Wanted(r agent.Registration) []agent.Hook {
	hooks := events.Wanted(a.Name(), r)
	for i, hook := range hooks {
		if r.Scope == config.Project { // Codex uses the user's own shell, which may be fish
			hooks[i].Command = "sh -c " + agent.Quote(hook.Command)
		} else if hook.Event == policy.PreToolUse { // after any other failure, Codex runs the call
			hooks[i].Command = agent.OrExit(hook.Command, 2)
		}
	}
	return hooks
}

// Hooks implements agent.Agent.
func (a Agent) Hooks(t agent.Target) ([]agent.Hook, error) { return a.hookFile(t).Hooks(events) }

// Install implements agent.Agent.
func (a Agent) Install(r agent.Registration) (bool, error) {
	return a.hookFile(r.Target).Install(a.Wanted(r), func(hook agent.Hook) any {
		timeout := agent.Timeout(hook.Event).Seconds()
		if hook.Event == "SessionEnd" || hook.Event == "Interrupt" {
			timeout = 3 // Codex warns of more
		}
		return agent.Grouped(agent.CommandHandler{Command: hook.Command, Timeout: timeout})
	})
}

// Uninstall implements agent.Agent.
func (a Agent) Uninstall(t agent.Target) (bool, error) { return a.hookFile(t).Uninstall() }
