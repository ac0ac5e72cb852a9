package cursor

import (
	"cmp"

	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/jsonfile"
	"failproofai/internal/policy"
	"failproofai/internal/store"
)

// loopLimit lifts Cursor's limit of five follow-ups to the hook's own cap, so that each gate gets its turn.
const loopLimit = 15

// handler has no failClosed, with which Cursor would take our silence on an allowed call for a failure.
type handler struct {
	Command   string  `json:"command"`
	Timeout   float64 `json:"timeout"`
	LoopLimit int     `json:"loop_limit,omitzero"`
	Ours      bool    `json:"__failproofai_hook__"`
}

// Detect implements agent.Agent.
func (Agent) Detect() bool { return agent.Present(configDir(), "cursor-agent") }

// File implements agent.Agent.
func (Agent) File(t agent.Target) string { return t.Place(configDir(), ".cursor", "hooks.json") }

func (a Agent) hookFile(t agent.Target) agent.HookFile {
	return agent.HookFile{Path: a.File(t), Check: checkHooks, Prepare: agent.AddVersion}
}

func checkHooks(doc *jsonfile.Doc) error {
	return cmp.Or(doc.Strict(), doc.Decode(new(float64), "version"), doc.Decode(new(map[string][]any), "hooks"))
}

// Wanted implements agent.Agent.
func (a Agent) Wanted(r agent.Registration) []agent.Hook { return events.Wanted(a.Name(), r) }

// Hooks implements agent.Agent.
func (a Agent) Hooks(t agent.Target) ([]agent.Hook, error) { return a.hookFile(t).Hooks(events) }

// Install implements agent.Agent.
func (a Agent) Install(r agent.Registration) (bool, error) {
	return a.hookFile(r.Target).Install(a.Wanted(r), func(hook agent.Hook) any {
		h := handler{Command: hook.Command, Timeout: agent.Timeout(hook.Event).Seconds(), Ours: true}
		if hook.Event == policy.Stop || hook.Event == policy.SubagentStop {
			h.LoopLimit = loopLimit
		}
		return h
	})
}

// Uninstall implements agent.Agent.
func (a Agent) Uninstall(t agent.Target) (bool, error) { return a.hookFile(t).Uninstall() }

// Diagnose implements agent.Agent. Where Cursor records trust is not documented.
func (a Agent) Diagnose(project string) []agent.Finding {
	findings := []agent.Finding{{Problem: "Cursor lets no hook mask a command's output; a file with a secret is refused instead of masked"}}
	for _, t := range agent.Targets(project) {
		switch {
		case !agent.Installed(a, t):
		case agent.Setting[any](a.File(t), "version") == nil:
			findings = append(findings, agent.Off(store.Abbreviate(a.File(t))+` has no "version"`, `Add "version": 1.`))
		case t.Scope == config.Project:
			findings = append(findings, agent.Finding{
				Problem: "Cursor runs a project's hooks only in a trusted workspace, which cannot be checked from here",
				Fix:     "Trust the workspace when Cursor asks.",
			})
		}
	}
	return findings
}

// Switches implements agent.Agent.
func (Agent) Switches() []policy.Switch {
	return agent.Guarding(func(before, after string) string {
		return agent.DropsHooks(before, after, func(doc *jsonfile.Doc) error {
			if !doc.Has("version") {
				return doc.Errorf(nil, "there is no version")
			}
			return checkHooks(doc)
		})
	}, "/.cursor/hooks.json")
}
