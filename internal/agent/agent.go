// Package agent is the interface behind which all that differs between coding agents lives, and the
// parts that their adapters share.
package agent

import (
	"github.com/go-json-experiment/json"

	"failproofai/internal/jsonfile"
	"failproofai/internal/policy"
)

// Agent adapts one coding agent.
type Agent interface {
	// Name is what --cli takes, and Title what people call it.
	Name() string
	Title() string

	// Decode reads a payload for one of the agent's own event names. With an error it still returns an
	// event, holding its Name and whatever could be read.
	Decode(event string, payload []byte) (*policy.Event, error)
	// Reply puts an outcome in the form that this agent acts on.
	Reply(*policy.Event, policy.Outcome) Reply
	// Switches lists the files that could turn this agent's hooks off.
	Switches() []policy.Switch

	// Detect reports whether the agent seems to be on this machine.
	Detect() bool
	// File is where a target's hooks are registered, or "" if the agent has no such scope.
	File(Target) string
	// Wanted lists the hooks that Install registers, and Hooks those of ours that are registered.
	Wanted(Registration) []Hook
	Hooks(Target) ([]Hook, error)
	Install(Registration) (changed bool, err error)
	Uninstall(Target) (changed bool, err error)
	// Probe is the payload that the agent would send before running a shell command.
	Probe(sessionID, cwd, command string) []byte
	// Diagnose finds what keeps registered hooks from working for an agent started in a project.
	Diagnose(project string) []Finding
}

// Borrower is an agent that also runs the hooks registered for the default one.
type Borrower interface {
	// Sent reports whether such a payload is this agent's.
	Sent(payload []byte) bool
}

// Administered is an agent for which an administrator can register hooks.
type Administered interface {
	// Managed lists our hooks in the administrator's file.
	Managed() (path string, hooks []Hook)
}

// Unmasking is an agent that lets some output reach the model as it is.
type Unmasking interface {
	CannotMask(*policy.Event) bool
}

// Reply is what the hook process does to answer.
type Reply struct {
	Stdout []byte
	Stderr string
	Exit   int
}

// JSON is a reply that prints v, or nothing if all its fields are left out.
func JSON(v any) Reply {
	data, err := json.Marshal(v, json.Deterministic(true), jsonfile.Lenient)
	if err != nil {
		return Reply{Stderr: "failproofai cannot encode its answer: " + err.Error(), Exit: 2}
	} else if string(data) == "{}" {
		return Reply{}
	}
	return Reply{Stdout: append(data, '\n')}
}

// Severity says how much a finding matters.
type Severity int

// The severities, mildest first.
const (
	Note      Severity = iota
	Warning            // the guard runs, but does less than it could
	Unguarded          // calls go unchecked
)

// Finding is something that doctor reports, with the step that mends it.
type Finding struct {
	Severity Severity
	Problem  string
	Fix      string
}
