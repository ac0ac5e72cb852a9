package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/jsonfile"
	"failproofai/internal/policy"
	"failproofai/internal/store"
)

const hookFileName = "hooks/failproofai.json"

type handler struct {
	Type       string  `json:"type"`
	Bash       string  `json:"bash"`
	PowerShell string  `json:"powershell"`
	Timeout    float64 `json:"timeoutSec"`
	Ours       bool    `json:"__failproofai_hook__"`
}

// Detect implements agent.Agent.
func (Agent) Detect() bool { return agent.Present(configDir(), "copilot") }

// File implements agent.Agent.
func (Agent) File(t agent.Target) string { return t.Place(configDir(), ".github", hookFileName) }

func (a Agent) hookFile(t agent.Target) agent.HookFile {
	return agent.HookFile{Path: a.File(t), Check: checkHooks, Prepare: agent.AddVersion}
}

func checkHooks(doc *jsonfile.Doc) error {
	return cmp.Or(agent.NoBOM(doc), doc.Strict(), doc.Decode(new(map[string][]any), "hooks"))
}

// Wanted implements agent.Agent.
func (a Agent) Wanted(r agent.Registration) []agent.Hook { return events.Wanted(a.Name(), r) }

// Hooks implements agent.Agent.
func (a Agent) Hooks(t agent.Target) ([]agent.Hook, error) { return a.hookFile(t).Hooks(events) }

// Install implements agent.Agent.
func (a Agent) Install(r agent.Registration) (bool, error) {
	return a.hookFile(r.Target).Install(a.Wanted(r), func(hook agent.Hook) any {
		args := " --hook " + hook.Native + " --cli " + a.Name()
		powerShell := "& '" + strings.ReplaceAll(r.Binary, "'", "''") + "'" + args
		if r.Scope == config.Project {
			powerShell = "if (Get-Command failproofai -ErrorAction Ignore) { failproofai" + args + " }; exit 0"
		}
		return handler{"command", hook.Command, powerShell, agent.Timeout(hook.Event).Seconds(), true}
	})
}

// Uninstall implements agent.Agent.
func (a Agent) Uninstall(t agent.Target) (bool, error) { return a.hookFile(t).Uninstall() }

// projectSettings are the files in which disableAllHooks silences the user's hooks too.
var projectSettings = []string{
	"/.github/copilot/settings.json", "/.github/copilot/settings.local.json", "/.claude/settings.json", "/.claude/settings.local.json",
}

func trustFile() string { return filepath.Join(configDir(), "config.json") }

// Diagnose implements agent.Agent.
func (a Agent) Diagnose(project string) (findings []agent.Finding) {
	for _, name := range projectSettings {
		if file := filepath.Join(project, name); project != "" && agent.Setting[bool](file, "disableAllHooks") {
			findings = append(findings, agent.Off("disableAllHooks is set in "+store.Abbreviate(file), "Remove that key."))
		}
	}
	trusted := agent.Setting[[]string](trustFile(), "trustedFolders")
	if !slices.ContainsFunc(trusted, func(dir string) bool { return store.Within(project, store.Resolve(dir)) }) {
		findings = append(findings, agent.Untrusted(a, project, "Start `copilot` there and have it remember the folder as trusted.")...)
	}
	return findings
}

// Switches implements agent.Agent.
func (Agent) Switches() []policy.Switch {
	disables := func(before, after string) string {
		if agent.SetsFlag(before, after, true, "disableAllHooks") {
			return "would set disableAllHooks"
		}
		kept := agent.Value[[]string](after, "trustedFolders")
		if slices.ContainsFunc(agent.Value[[]string](before, "trustedFolders"), func(dir string) bool { return !slices.Contains(kept, dir) }) {
			return "would withdraw the trust that a project's hooks need"
		}
		return ""
	}
	return slices.Concat(
		agent.Guarding(nil, "/.github/"+hookFileName, filepath.Join(configDir(), hookFileName)),
		agent.Guarding(disables, projectSettings...),
		agent.Guarding(disables, trustFile(), filepath.Join(configDir(), "settings.json")),
	)
}
