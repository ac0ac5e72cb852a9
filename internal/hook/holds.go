package hook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"failproofai/internal/policy"
	"failproofai/internal/state"
	"failproofai/internal/store"
	"failproofai/internal/text"
)

const (
	// maxSameHolds is how often one reason may hold a turn back, and maxHolds how often any may, since a
	// reason that quotes a time or a count is never the same.
	maxSameHolds = 3
	maxHolds     = 15
	// twinPause is how long a hold stays open to other hooks that were started for the same event.
	// Events other than tool calls have no id, so only their overlap in time shows that they are one.
	twinPause = 40 * time.Millisecond
)

// hold is a line of the session's journal of held stops.
type hold struct {
	until  int64  // when its hook was done, in Unix nanoseconds
	reason string // a digest
	first  bool   // of its turn
}

// capHolds lets an agent stop once it has been sent back too often.
func (c *Call) capHolds(outcome *policy.Outcome) {
	e := c.event
	if !e.Stopping() || outcome.Decision == policy.Allow {
		return
	}
	reason := outcome.Messages(outcome.Decision)
	turn, err := c.recordHold(text.Digest(reason))
	same := slices.DeleteFunc(slices.Clone(turn), func(h hold) bool { return h.reason != turn[len(turn)-1].reason })
	// With no memory, holding only a turn's first stop is what cannot loop.
	if err == nil && len(same) <= maxSameHolds && len(turn) <= maxHolds || err != nil && !e.Continued {
		return
	}
	results := outcome.Results
	*outcome = policy.Outcome{}
	for _, r := range results {
		if r.Decision != policy.Allow {
			outcome.Add(policy.Result{Policy: r.Policy, Verdict: policy.Verdict{Decision: policy.Observe, Reason: r.Reason}})
		}
	}
	outcome.Add(policy.Result{Verdict: policy.Verdict{Reason: "failproofai let the agent stop, although this is still unmet: " + reason}})
}

// recordHold returns the holds of this turn, this one last.
func (c *Call) recordHold(reason string) (turn []hold, err error) {
	unlock, err := store.Lock("holds", 2*time.Second)
	if err != nil {
		return nil, err
	}
	defer unlock()
	session, journal := state.Of(c.event.SessionID), "holds-"+c.event.Name
	lines, err := session.Journal(journal, "")
	for _, line := range lines {
		var h hold
		if _, err := fmt.Fscan(strings.NewReader(line), &h.until, &h.reason, &h.first); err != nil {
			continue
		}
		if h.first {
			turn = nil
		}
		turn = append(turn, h)
	}
	if n := len(turn); err == nil && (n == 0 || turn[n-1].reason != reason || turn[n-1].until < c.start.UnixNano()) {
		h := hold{time.Now().Add(twinPause).UnixNano(), reason, !c.event.Continued}
		if h.first {
			turn = nil
		}
		turn = append(turn, h)
		_, err = session.Journal(journal, fmt.Sprintf("%d %s %t", h.until, h.reason, h.first))
		time.Sleep(twinPause)
	}
	if err == nil {
		c.event.Moment = fmt.Sprint(turn[len(turn)-1].until)
	}
	return turn, err
}
