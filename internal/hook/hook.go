// Package hook answers one event from an agent. It imports nothing of the command line, the dashboard
// or the JavaScript engine, so that it can run before they are initialised.
package hook

import (
	"fmt"
	"os"
	"sync"
	"time"

	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/custom"
	"failproofai/internal/guard"
	"failproofai/internal/policy"
	"failproofai/internal/state"
)

// Call is one run of the hook.
type Call struct {
	start    time.Time
	config   *config.Config
	watchdog *time.Timer

	answering sync.Mutex // held for good by whoever answers first
	fields    sync.Mutex // guards agent and event against the watchdog
	agent     agent.Agent
	event     *policy.Event
}

// Begin reads the event and its configuration. If that fails, it answers and exits.
func Begin(args Args) *Call {
	c := &Call{start: time.Now(), agent: args.Agent}
	c.event, _ = c.agent.Decode(args.Event, []byte("{}"))
	c.event.Agent = c.agent.Name()
	c.watchdog = time.AfterFunc(readLimit, c.timeOut)
	defer c.survive()

	if err := c.read(args.Event); err != nil {
		c.fail(err)
	}
	c.config = config.Load(guard.Locate(c.event))
	return c
}

// NeedsEngine reports whether Finish must be given a loader of custom policies.
func (c *Call) NeedsEngine() bool {
	defer c.survive()
	return custom.Needed(c.config, c.event)
}

// Finish judges the event, answers, writes the log and exits.
func (c *Call) Finish(load custom.Loader) {
	defer c.survive()
	if c.event.SessionID == ProbeSession {
		c.answerProbe()
	}
	state.Of(c.event.SessionID).Begin()
	g := c.timedGuard(load)
	outcome := g.Judge(c.event, c.excused)
	c.capHolds(&outcome)
	c.maskElsewhere(g, &outcome)
	outcome.Notice = c.notice(g, outcome)
	c.answer(outcome)
}

// answer replies before it logs, so that a log that cannot be written changes nothing.
func (c *Call) answer(outcome policy.Outcome) {
	c.answering.Lock()
	defer c.answering.Unlock() // only a panic gets here
	c.fields.Lock()
	a, e := c.agent, c.event
	c.fields.Unlock()
	reply := a.Reply(e, outcome)
	send(reply)
	defer os.Exit(reply.Exit)
	c.log(a, e, outcome)
}

func send(reply agent.Reply) {
	if len(reply.Stdout) > 0 {
		_, _ = os.Stdout.Write(reply.Stdout)
	}
	if reply.Stderr != "" {
		fmt.Fprintln(os.Stderr, reply.Stderr)
	}
}
