package hook

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"failproofai/internal/activity"
	"failproofai/internal/agent"
	"failproofai/internal/config"
	"failproofai/internal/guard"
	"failproofai/internal/policy"
	"failproofai/internal/secret"
	"failproofai/internal/state"
	"failproofai/internal/text"
)

const (
	maxSubject = 500
	maxReason  = 1500
)

// key names this call among all others.
func (c *Call) key(e *policy.Event) string {
	return cmp.Or(e.Key(), fmt.Sprint(c.start.UnixNano(), "-", os.Getpid()))
}

func (c *Call) excused(r policy.Result) bool {
	e := c.event
	switch {
	case !e.BeforeTool():
		return false
	case c.enforced(r.Policy):
		return false
	case e.Name == policy.PermissionRequest: // follows the PreToolUse that spent the excuse
		return state.WasExcused(e.Fingerprint())
	}
	return state.UseExcuse(e.Fingerprint(), c.key(e))
}

// enforced reports whether the administrator turned a policy on.
func (c *Call) enforced(name string) bool {
	return c.config.EnabledBy(&policy.Policy{Name: name}) == config.Admin
}

func (c *Call) log(a agent.Agent, e *policy.Event, outcome policy.Outcome) {
	var records []activity.Record
	for _, r := range outcome.Results {
		if r.Decision == policy.Allow {
			continue
		}
		if unmasking, ok := a.(agent.Unmasking); ok && r.Decision == policy.Redact && unmasking.CannotMask(e) {
			r.Verdict = policy.Verdict{Decision: policy.Observe, Reason: "The output holds a secret, which " + a.Title() + " gives no way to mask."}
		}
		records = append(records, activity.Record{
			Timestamp: time.Now().UTC().Format(activity.TimeLayout), DurationMs: time.Since(c.start).Milliseconds(),
			SessionID: e.SessionID, EventType: e.Name, ToolName: e.Tool, Agent: e.Agent, Cwd: e.Cwd, ToolUseID: e.ToolUseID,
			PolicyName: r.Policy, Decision: string(r.Decision), Reason: text.Shorten(r.Message(), maxReason),
			Subject: text.Shorten(secret.MaskStart(e.Subject()), maxSubject),
			Call:    e.Fingerprint(), ID: text.Digest(c.key(e), r.Policy, string(r.Decision))[:16],
		})
	}
	if len(records) == 0 {
		return
	}
	if err := activity.Append(records...); err != nil {
		activity.Diagnose("cannot write the activity log: %v", err)
	}
}

// ProbeSession marks doctor's trial call, and ProbeCommand is what it asks about.
const (
	ProbeSession = "failproofai-doctor-probe"
	ProbeCommand = "sudo failproofai-doctor-probe"
)

// answerProbe judges by the default policies, so that a denial shows a working hook whatever the config
// says, and leaves no trace.
func (c *Call) answerProbe() {
	c.event.Dry = true
	outcome := guard.New(&config.Config{}, nil).Judge(c.event, nil)
	if outcome.Decision != policy.Deny { // the probe's session is no way round the user's own policies
		outcome.Add(policy.Result{Verdict: policy.Verdict{Decision: policy.Deny, Reason: "This session is reserved for doctor."}})
	}
	reply := c.agent.Reply(c.event, outcome)
	send(reply)
	os.Exit(reply.Exit)
}
