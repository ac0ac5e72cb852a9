package cli

import (
	// The commands that read sessions need SQLite for OpenCode's. The hook does not, so it is linked from here.
	_ "failproofai/internal/agent/opencode/sqlite"
)
