// Package claude adapts Claude Code.
package claude

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"failproofai/internal/agent"
	"failproofai/internal/policy"
	"failproofai/internal/store"
)

// Agent is Claude Code.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return "claude" }

// Title implements agent.Agent.
func (Agent) Title() string { return "Claude Code" }

// configDir holds the user's settings and transcripts.
func configDir() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(store.Home(), ".claude"))
}

type payload struct {
	SessionID      string         `json:"session_id"`
	TranscriptPath string         `json:"transcript_path"`
	Cwd            string         `json:"cwd"`
	PermissionMode string         `json:"permission_mode"`
	ToolName       string         `json:"tool_name"`
	ToolInput      map[string]any `json:"tool_input"`
	ToolUseID      string         `json:"tool_use_id"`
	ToolResponse   jsontext.Value `json:"tool_response"`
	ToolResult     jsontext.Value `json:"tool_result"`
	StopHookActive bool           `json:"stop_hook_active"`
	AgentType      *string        `json:"agent_type"`
}

// Decode implements agent.Agent.
func (Agent) Decode(event string, data []byte) (*policy.Event, error) {
	var p payload
	err := agent.Unmarshal(data, &p)
	e := &policy.Event{
		Name: event, SessionID: p.SessionID, TranscriptPath: p.TranscriptPath, PermissionMode: p.PermissionMode,
		Cwd: p.Cwd, LaunchDir: os.Getenv("CLAUDE_PROJECT_DIR"),
		Tool: p.ToolName, Input: p.ToolInput, ToolUseID: p.ToolUseID, Output: p.ToolResponse,
		Continued: p.StopHookActive,
		Internal:  event == policy.SubagentStop && p.AgentType != nil && *p.AgentType == "", // compaction
	}
	if e.Output == nil {
		e.Output = p.ToolResult
	}
	if event == policy.PreSkillShellCommand {
		e.ToolUseID = "" // a snippet's position in its skill, the same on every use
	}
	if err == nil && e.BeforeTool() && e.Tool == "" {
		err = errors.New("the payload names no tool")
	}
	return e, err
}

// Probe implements agent.Agent.
func (Agent) Probe(sessionID, cwd, command string) []byte {
	return agent.JSON(map[string]any{
		"session_id": sessionID, "cwd": cwd, "hook_event_name": policy.PreToolUse,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	}).Stdout
}
