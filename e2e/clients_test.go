//go:build e2e && linux

package e2e

// client is how to drive one agent without a person or a login.
type client struct {
	cli       string     // its name for --cli, and on PATH
	program   string     // a pattern below node_modules
	configure func(*rig) // points it at the model and the MCP server, and sets rig.flags
	shell     func(command string) step
	mcp       func(input object) step // calls the MCP server's tool
}

var claudeCode = client{
	cli: "claude", program: "@anthropic-ai/claude-code-linux-*/claude",
	shell: func(command string) step { return call("Bash", object{"command": command}) },
	mcp:   func(input object) step { return call("mcp__demo__show", input) },
	configure: func(r *rig) {
		program, args := r.mcpServer()
		servers := object{"mcpServers": object{"demo": object{"command": program, "args": args}}}
		// Grep and Glob are offered only when named.
		r.flags = []string{"--mcp-config", encode(servers), "--allowedTools", "Grep,Glob", "--permission-mode", "bypassPermissions", "-p"}
		r.Env = append(r.Env, "ANTHROPIC_BASE_URL="+r.url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_MAX_RETRIES=0",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	},
}
