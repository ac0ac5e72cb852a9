package hook

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"failproofai/internal/activity"
	"failproofai/internal/custom"
	"failproofai/internal/guard"
	"failproofai/internal/policy"
	"failproofai/internal/secret"
	"failproofai/internal/state"
	"failproofai/internal/text"
)

const (
	readLimit = 10 * time.Second
	// checkLimit bounds the built-in checks of a tool call.
	checkLimit = 5 * time.Second
	// customMargin is how long before the agent's timeout custom policies must be done. It leaves time
	// for the policies that run last.
	customMargin = 15 * time.Second
	// failureName stands for a policy in the log when the guard itself failed.
	failureName = "hook-failure"
)

// fail answers an event that could not be judged: a tool call is denied, and its output withheld.
func (c *Call) fail(cause error) {
	c.fields.Lock()
	e := c.event
	c.fields.Unlock()
	why := text.Shorten(secret.Mask(cause.Error()), 300)
	activity.Diagnose("%s: %s", e.Name, why)
	outcome := policy.Outcome{Withhold: e.Name == policy.PostToolUse}
	if e.BeforeTool() || outcome.Withhold {
		outcome.Add(policy.Result{Policy: failureName, Verdict: policy.Verdict{
			Decision: policy.Deny,
			Reason:   "The guard could not check this call: " + why + ".",
			Instead:  "Try a smaller or simpler call. If that fails too, ask the user to run `failproofai doctor`.",
		}})
	}
	c.answer(outcome)
}

func (c *Call) survive() {
	if cause := recover(); cause != nil {
		stack := make([]byte, 4000)
		activity.Diagnose("%s", stack[:runtime.Stack(stack, false)])
		c.fail(fmt.Errorf("internal error: %v", cause))
	}
}

func (c *Call) timeOut() { c.fail(errors.New("it ran out of time")) }

// timedGuard gathers the rules, and has the watchdog give each stretch of them its own time.
func (c *Call) timedGuard(load custom.Loader) *guard.Guard {
	long := func() { c.watchdog.Reset(time.Until(c.event.Deadline) + time.Second) }
	short := func() { c.watchdog.Reset(checkLimit) }
	if c.event.Stopping() {
		short = long // the gates wait for the network
	}
	if load != nil {
		long()
	}
	g := guard.New(c.config, load)
	for i, rule := range g.Rules {
		if p := rule.Policy; p.Custom {
			timed := *p
			timed.Check = func(e *policy.Event, params policy.Params) policy.Verdict {
				long()
				defer short()
				return p.Check(e, params)
			}
			g.Rules[i].Policy = &timed
		}
	}
	short()
	return g
}

// notice gathers the faults that the user has not yet been told of in this session.
func (c *Call) notice(g *guard.Guard, outcome policy.Outcome) string {
	var faults, news []string
	for _, err := range g.Config.Errors() {
		faults = append(faults, "a config file is ignored, and the default policies apply: "+err.Error())
	}
	for _, err := range g.LoadErrors {
		faults = append(faults, "custom policies are skipped: "+err.Error())
	}
	for _, r := range outcome.Results {
		if r.Fault != "" {
			faults = append(faults, r.Policy+" was skipped: "+r.Fault)
		}
	}
	for _, fault := range faults {
		// A fault's wording can vary from call to call, so a policy's is known by its name.
		key, _, _ := strings.Cut(fault, " was skipped: ")
		activity.Diagnose("%s", fault)
		if c.canNotify(outcome) && state.Of(c.event.SessionID).Once(key) {
			news = append(news, "failproofai: "+text.Printable(text.Shorten(secret.Mask(fault), 600)))
		}
	}
	return strings.Join(news, "\n")
}

// canNotify keeps a notice for a later event if this one's answer has no room for it.
func (c *Call) canNotify(outcome policy.Outcome) bool {
	name := c.event.Name
	return name == policy.PreToolUse || name == policy.PostToolUse || name == policy.SessionStart ||
		outcome.Decision == policy.Allow && (name == policy.UserPromptSubmit || c.event.Stopping())
}
