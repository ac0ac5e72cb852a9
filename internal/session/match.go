package session

import (
	"time"

	"failproofai/internal/activity"
	"failproofai/internal/secret"
	"failproofai/internal/text"
)

const (
	// comparedLength is how much of a subject must agree. The log keeps only the start of a long one.
	comparedLength = 200
	// slack is how far outside a call's recorded span the hook may have run.
	slack = 10 * time.Minute
)

// Match finds, for each of a session's decisions, the call that it judged, or nil. It goes by the call's
// id, and where hooks get none, by tool, subject and time. Only a call's subject is needed of its Input.
func Match(entries []*Entry, decisions []activity.Record) []*Entry {
	byID := map[string]*Entry{}
	for _, e := range entries {
		if e.Kind == Call {
			byID[e.ID] = e
		}
	}
	type claim struct {
		call          *Entry
		policy, event string
	}
	var alike map[string][]*Entry
	claimed := map[claim]bool{}
	calls := make([]*Entry, len(decisions))
	for i, d := range decisions {
		if calls[i] = byID[d.ToolUseID]; calls[i] != nil || d.ToolName == "" {
			continue
		}
		if alike == nil {
			alike = byLikeness(entries)
		}
		best, at := slack, d.Time()
		// One policy judges a call once, so repeats of a command share out its decisions in order.
		for _, e := range alike[likeness(d.ToolName, d.Subject)] {
			if gap := distance(e, at); gap < best && !claimed[claim{e, d.PolicyName, d.EventType}] {
				calls[i], best = e, gap
			}
		}
		claimed[claim{calls[i], d.PolicyName, d.EventType}] = true
	}
	return calls
}

func likeness(tool, maskedSubject string) string {
	return tool + "\n" + text.Shorten(maskedSubject, comparedLength)
}

func byLikeness(entries []*Entry) map[string][]*Entry {
	alike := map[string][]*Entry{}
	for _, e := range entries {
		if e.Kind == Call {
			key := likeness(e.Tool, secret.MaskStart(e.Subject()))
			alike[key] = append(alike[key], e)
		}
	}
	return alike
}

// distance is how far a moment lies outside a call's span. A call without a time fits any moment.
func distance(e *Entry, at time.Time) time.Duration {
	switch {
	case e.Time.IsZero(), !at.Before(e.Time) && !at.After(e.Ended):
		return 0
	case at.After(e.Ended) && e.Ended.After(e.Time):
		return at.Sub(e.Ended)
	}
	return at.Sub(e.Time).Abs()
}
