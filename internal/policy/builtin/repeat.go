package builtin

import (
	"fmt"
	"slices"
	"strings"

	"failproofai/internal/effect"
	"failproofai/internal/policy"
	"failproofai/internal/state"
)

const repeatLimit = 3

var warnRepeatedCalls = &policy.Policy{
	Name: "warn-repeated-tool-calls", Category: behaviour,
	Description: "Warns at the third identical call with no file changed in between.",
	Events:      []string{policy.PreToolUse},
	Check: func(e *policy.Event, _ policy.Params) policy.Verdict {
		if e.Dry {
			return pass
		}
		// A line is the call's fingerprint, whether it changes files, and its key, by which a twin hook's line is known.
		const width = 12
		call, key := e.Fingerprint()[:width], (e.Key() + strings.Repeat("-", width))[:width]
		changes := slices.ContainsFunc(e.Effects().Files, func(f effect.File) bool { return f.Op.Changes() && !e.Place.Scratch(f.Path) })
		mark := " . "
		if changes {
			mark = " w "
		}
		earlier, _ := state.Of(e.SessionID).Journal("calls", call+mark+key)
		count, seen := 1, map[string]bool{key: true}
		for _, line := range slices.Backward(earlier) {
			if other, same := strings.CutPrefix(line, call+mark); same && (!seen[other] || e.Key() == "") {
				count, seen[other] = count+1, true
			} else if !same && strings.Contains(line, " w ") {
				break
			}
		}
		if count < repeatLimit {
			return pass
		}
		return policy.Verdict{
			Decision: policy.Instruct,
			Reason:   fmt.Sprintf("This same %s call has now been made %d times, with no file changed in between.", e.Tool, count),
			Instead:  "Use the result that you have, or try another way.",
		}
	},
}
