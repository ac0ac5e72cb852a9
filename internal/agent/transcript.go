package agent

import "failproofai/internal/session"

// Entry is the call as a step of a session.
func (c Call) Entry(id string, at session.Time) session.Entry {
	return session.Entry{ID: id, Kind: session.Call, Time: at.At, Tool: c.Tool, Input: c.Input, Cwd: c.Cwd}
}
