// Package all is the list of agents.
package all

import (
	"fmt"
	"strings"

	"failproofai/internal/agent"
	"failproofai/internal/agent/claude"
	"failproofai/internal/agent/codex"
	"failproofai/internal/agent/copilot"
	"failproofai/internal/agent/cursor"
	"failproofai/internal/agent/gemini"
	"failproofai/internal/agent/opencode"
	"failproofai/internal/agent/pi"
	"failproofai/internal/policy"
	"failproofai/internal/text"
)

// Agents lists every supported agent.
var Agents = []agent.Agent{
	claude.Agent{}, codex.Agent{}, copilot.Agent{}, cursor.Agent{}, gemini.Agent{}, opencode.Agent{}, pi.Agent{},
}

// Names lists what --cli takes.
func Names() (names []string) {
	for _, a := range Agents {
		names = append(names, a.Name())
	}
	return names
}

// Named finds an agent.
func Named(name string) (agent.Agent, error) {
	for _, a := range Agents {
		if a.Name() == name {
			return a, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q%s; the agents are %s", name, text.DidYouMean(name, Names()), strings.Join(Names(), ", "))
}

// Sender finds the agent that sent a payload to a hook registered for another.
func Sender(registered agent.Agent, payload []byte) agent.Agent {
	for _, a := range Agents {
		if borrower, ok := a.(agent.Borrower); ok && registered.Name() == agent.DefaultName && borrower.Sent(payload) {
			return a
		}
	}
	return registered
}

// Switches lists the files that could turn any agent's hooks off.
func Switches() (switches []policy.Switch) {
	for _, a := range Agents {
		switches = append(switches, a.Switches()...)
	}
	return switches
}
