package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/jsonfile"
	"failproofai/internal/policy"
)

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type      string  `json:"type"`
	Command   string  `json:"command"`
	Timeout   float64 `json:"timeout"` // seconds
	OnFailure string  `json:"onFailure,omitempty"`
	Ours      bool    `json:"__failproofai_hook__"`
}

var clientVersion = sync.OnceValue(func() agent.Version { return agent.ClientVersion("claude") })

// Detect implements agent.Agent.
func (Agent) Detect() bool {
	_, err := os.Stat(configDir())
	return err == nil || agent.OnPath("claude")
}

// File implements agent.Agent.
func (Agent) File(t agent.Target) string {
	switch t.Scope {
	case config.Project:
		return filepath.Join(t.Project, ".claude", "settings.json")
	case config.Local:
		return filepath.Join(t.Project, ".claude", "settings.local.json")
	}
	return filepath.Join(configDir(), "settings.json")
}

func (a Agent) hookFile(t agent.Target) agent.HookFile {
	return agent.HookFile{Path: a.File(t), Check: checkSettings}
}

// checkSettings finds the faults for which Claude Code ignores a whole file, hooks included.
func checkSettings(doc *jsonfile.Doc) error {
	var settings struct {
		Hooks       map[string][]group `json:"hooks"`
		Model       string             `json:"model"`
		Env         map[string]any     `json:"env"`
		StatusLine  map[string]any     `json:"statusLine"`
		Plugins     map[string]any     `json:"enabledPlugins"`
		Disable     bool               `json:"disableAllHooks"`
		CoAuthored  bool               `json:"includeCoAuthoredBy"`
		Cleanup     float64            `json:"cleanupPeriodDays"`
		Permissions struct {
			Allow []any `json:"allow"`
			Deny  []any `json:"deny"`
			Ask   []any `json:"ask"`
		} `json:"permissions"`
	}
	return cmp.Or(doc.Strict(), doc.Decode(&settings))
}

// Wanted implements agent.Agent. An event that the client does not know would cost a dialog at every
// start, and in old releases every hook in the file.
func (a Agent) Wanted(r agent.Registration) (hooks []agent.Hook) {
	for _, e := range events {
		wanted := e.needed || slices.Contains(r.Events, e.name) || slices.Contains(r.Events, "*") && e.name != "MessageDisplay"
		if wanted && !clientVersion().Before(e.since) {
			hooks = append(hooks, agent.Hook{Event: e.name, Command: r.Command(a.Name(), e.name)})
		}
	}
	return hooks
}

// Hooks implements agent.Agent.
func (a Agent) Hooks(t agent.Target) (hooks []agent.Hook, err error) {
	handlers, err := a.hookFile(t).Read()
	for _, h := range handlers {
		if matcher, _ := h.Item["matcher"].(string); (matcher == "" || matcher == "*") && h.Fields["async"] != true {
			hooks = append(hooks, agent.Hook{Event: h.Event, Command: h.Command})
		}
	}
	return hooks, err
}

// Install implements agent.Agent.
func (a Agent) Install(r agent.Registration) (bool, error) {
	var entries []agent.Entry
	for _, hook := range a.Wanted(r) {
		h := handler{Type: "command", Command: hook.Command, Timeout: agent.Timeout(hook.Event).Seconds(), Ours: true}
		if r.Scope != config.Project && (hook.Event == policy.PreToolUse || hook.Event == policy.PreSkillShellCommand) {
			h.OnFailure = "block"
		}
		entries = append(entries, agent.Entry{Event: hook.Event, Item: group{Hooks: []handler{h}}})
	}
	return a.hookFile(r.Target).Install(entries)
}

// Uninstall implements agent.Agent.
func (a Agent) Uninstall(t agent.Target) (bool, error) { return a.hookFile(t).Uninstall() }
