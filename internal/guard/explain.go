package guard

import (
	"cmp"
	"strings"

	"failproofai/internal/effect"
	"failproofai/internal/policy"
	"failproofai/internal/secret"
	"failproofai/internal/text"
)

// Explanation is a verdict with its grounds, ready to show.
type Explanation struct {
	Decision string       `json:"decision"`
	Policy   string       `json:"policy,omitempty"` // the first that gave the decision
	Reason   string       `json:"reason,omitempty"`
	Results  []Ruling     `json:"results"`
	Effects  []EffectLine `json:"effects"`
}

// Ruling is what one policy said.
type Ruling struct {
	Policy   string `json:"policy"`
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

// EffectLine is one effect: "run" and a command, or an operation and a path.
type EffectLine struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// Explain describes an outcome and the effects that led to it.
func Explain(e *policy.Event, outcome policy.Outcome) Explanation {
	x := Explanation{Decision: outcome.Decision.Word(), Reason: outcome.Messages(outcome.Decision)}
	for _, r := range outcome.Results {
		ruling := Ruling{r.Policy, r.Decision.Word(), r.Message()}
		if r.Fault != "" {
			ruling.Decision, ruling.Reason = "skipped", r.Fault
		} else if r.Decision == outcome.Decision {
			x.Policy = cmp.Or(x.Policy, r.Policy)
		}
		x.Results = append(x.Results, ruling)
	}
	seen := map[EffectLine]bool{}
	add := func(kind, target string) {
		if line := (EffectLine{kind, text.Shorten(secret.Mask(target), 200)}); !seen[line] {
			seen[line], x.Effects = true, append(x.Effects, line)
		}
	}
	for _, call := range e.Effects().Calls {
		if effect.IsShell(e.Tool) {
			add("run", effect.Readable(strings.Join(append([]string{call.Name}, call.Args...), " ")))
		}
	}
	for _, file := range e.Effects().Files {
		target := e.Place.Show(file.Path)
		if file.Select != nil || file.Vague {
			target += " (some of what is in it)"
		} else if file.Recursive {
			target += " (recursive)"
		}
		add(string(file.Op), target)
	}
	return x
}
