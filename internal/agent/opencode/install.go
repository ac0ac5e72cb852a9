package opencode

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"failproofai/internal/agent"
	"failproofai/internal/agent/plugin"
	"failproofai/internal/config"
	"failproofai/internal/policy"
)

//go:embed plugin.js
var source string

const (
	pluginFile = "plugins/failproofai.js"
	// typeScriptFile is the TypeScript program's plugin, which it also lists in opencode.json.
	typeScriptFile = "plugins/failproofai.mjs"
)

var (
	exclusion = plugin.Exclusion{Key: "plugins", Name: "failproofai"}
	// loadsPlugin is the first release documented to load a module that serves both generations.
	loadsPlugin = agent.Version{1, 18, 29}
)

// Detect implements agent.Agent.
func (Agent) Detect() bool { return agent.Present(configDir(), "opencode") }

// File implements agent.Agent.
func (Agent) File(t agent.Target) string { return t.Place(configDir(), ".opencode", pluginFile) }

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

func removeTypeScript(t agent.Target) (changed bool, err error) {
	unlisted, err := plugin.Unlist(t.Place(configDir(), ".opencode", "opencode.json"), "plugin", func(entry string) bool {
		return strings.HasSuffix(filepath.ToSlash(entry), typeScriptFile)
	})
	removed, fault := plugin.File{Path: t.Place(configDir(), ".opencode", typeScriptFile)}.Uninstall()
	return unlisted || removed, errors.Join(err, fault)
}

// Diagnose implements agent.Agent.
func (a Agent) Diagnose(project string) (findings []agent.Finding) {
	dirs := []string{configDir()}
	if project != "" {
		dirs = append(dirs, project, filepath.Join(project, ".opencode"))
	}
	for _, dir := range dirs {
		findings = append(findings, exclusion.Diagnose(filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))...)
	}
	for _, t := range agent.Targets(project) {
		findings = append(findings, a.plugin(t).Diagnose()...)
	}
	if pure := os.Getenv("OPENCODE_PURE"); pure == "1" || pure == "true" {
		findings = append(findings, agent.Off("OPENCODE_PURE is set, which turns plugins off", "Unset it before you start OpenCode."))
	}
	if version := agent.ClientVersion("opencode"); version.Before(loadsPlugin) {
		findings = append(findings, agent.Off(fmt.Sprintf("OpenCode %s is too old for the guard's plugin", version),
			fmt.Sprintf("Update it to %s or later.", loadsPlugin)))
	}
	return findings
}

// Switches implements agent.Agent.
func (a Agent) Switches() []policy.Switch {
	return slices.Concat(
		agent.Guarding(nil, "/.opencode/"+pluginFile, a.File(agent.Target{Scope: config.User})),
		agent.Guarding(exclusion.Disables, "/opencode.json", "/opencode.jsonc"),
	)
}
