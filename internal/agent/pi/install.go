package pi

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"failproofai/internal/agent"
	"failproofai/internal/agent/plugin"
	"failproofai/internal/config"
	"failproofai/internal/policy"
)

//go:embed extension.js
var source string

const extensionFile = "extensions/failproofai.js"

var exclusion = plugin.Exclusion{Key: "extensions", Name: "failproofai.js"}

// Detect implements agent.Agent. A program called pi may well be another.
func (Agent) Detect() bool { return agent.Present(configDir(), "") }

// File implements agent.Agent.
func (Agent) File(t agent.Target) string { return t.Place(configDir(), ".pi", extensionFile) }

func settingsFile(t agent.Target) string { return t.Place(configDir(), ".pi", "settings.json") }

func trustFile() string { return filepath.Join(configDir(), "trust.json") }

func (a Agent) plugin(t agent.Target) plugin.File {
	return plugin.File{
		Path: a.File(t), Agent: a.Name(), Source: source, Events: events,
		RemoveOld: func() (bool, error) { return removeTypeScript(t) },
	}
}

// Wanted implements agent.Agent.
func (a Agent) Wanted(r agent.Registration) []agent.Hook { return a.plugin(r.Target).Wanted(r) }

// Hooks implements agent.Agent.
func (a Agent) Hooks(t agent.Target) ([]agent.Hook, error) { return a.plugin(t).Hooks() }

// Install implements agent.Agent.
func (a Agent) Install(r agent.Registration) (bool, error) { return a.plugin(r.Target).Install(r) }

// Uninstall implements agent.Agent.
func (a Agent) Uninstall(t agent.Target) (bool, error) { return a.plugin(t).Uninstall() }

// removeTypeScript unlists the package that the TypeScript program registers.
func removeTypeScript(t agent.Target) (changed bool, err error) {
	return plugin.Unlist(settingsFile(t), "packages", func(entry string) bool {
		return strings.Contains(entry, "failproofai") && filepath.Base(entry) == "pi-extension"
	})
}

// trusted follows Pi: the nearest folder with a saved decision counts, else the default.
func trusted(dir string) bool {
	decisions := agent.Setting[map[string]any](trustFile())
	for ; ; dir = filepath.Dir(dir) {
		if decision, saved := decisions[dir].(bool); saved {
			return decision
		} else if dir == filepath.Dir(dir) {
			return agent.Setting[string](settingsFile(agent.Target{Scope: config.User}), "defaultProjectTrust") == "always"
		}
	}
}

// Diagnose implements agent.Agent.
func (a Agent) Diagnose(project string) (findings []agent.Finding) {
	for _, t := range agent.Targets(project) {
		if agent.Installed(a, t) {
			findings = slices.Concat(findings, a.plugin(t).Diagnose(), exclusion.Diagnose(settingsFile(t)))
		}
	}
	if !trusted(project) {
		findings = append(findings, agent.Untrusted(a, project, "Start `pi` there and enter /trust.")...)
	}
	return findings
}

// Switches implements agent.Agent.
func (a Agent) Switches() []policy.Switch {
	user := agent.Target{Scope: config.User}
	return slices.Concat(
		agent.Guarding(nil, "/.pi/"+extensionFile, a.File(user), trustFile()),
		agent.Guarding(exclusion.Disables, "/.pi/settings.json", settingsFile(user)),
	)
}
